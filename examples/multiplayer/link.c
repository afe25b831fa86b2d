// The Lua module "link": one ENet connection between two processes.
#include <enet/enet.h>
#include <lauxlib.h>

typedef struct Link {
    ENetHost* host;
    ENetPeer* peer;
} Link;

static const char* const linkType = "link";

static ENetAddress checkAddress(lua_State* L) {
    lua_Integer port = luaL_checkinteger(L, 2);
    luaL_argcheck(L, port >= 0 && port <= 65535, 2, "a port is from 0 to 65535");
    ENetAddress address = {.port = (enet_uint16)port};
    luaL_argcheck(L, enet_address_set_host_ip(&address, luaL_checkstring(L, 1)) == 0, 1,
                  "not an IPv4 address");
    return address;
}

static Link* pushLink(lua_State* L, const ENetAddress* address) {
    Link* link = lua_newuserdata(L, sizeof *link);
    *link = (Link){0};
    luaL_setmetatable(L, linkType);
    link->host = enet_host_create(address, 1, 1, 0, 0);
    if (!link->host) {
        luaL_error(L, "cannot open a socket there");
    }
    return link;
}

// link.listen(address, port) gives a link and its port, which the system picks in place of 0.
static int listenAt(lua_State* L) {
    ENetAddress address = checkAddress(L);
    lua_pushinteger(L, pushLink(L, &address)->host->address.port);
    return 2;
}

// link.connect(address, port)
static int connectTo(lua_State* L) {
    ENetAddress address = checkAddress(L);
    enet_host_connect(pushLink(L, NULL)->host, &address, 1, 0);
    return 1;
}

// link.milliseconds()
static int milliseconds(lua_State* L) {
    lua_pushinteger(L, enet_time_get());
    return 1;
}

// link:poll(milliseconds) gives "connect", "disconnect", "receive" and the bytes, or nothing.
static int pollEvent(lua_State* L) {
    Link* link = luaL_checkudata(L, 1, linkType);
    ENetEvent event;
    if (enet_host_service(link->host, &event, (enet_uint32)luaL_checkinteger(L, 2)) <= 0) {
        return 0;
    }
    if (event.type == ENET_EVENT_TYPE_RECEIVE) {
        lua_pushliteral(L, "receive");
        lua_pushlstring(L, (const char*)event.packet->data, event.packet->dataLength);
        enet_packet_destroy(event.packet);
        return 2;
    }
    link->peer = event.type == ENET_EVENT_TYPE_CONNECT ? event.peer : NULL;
    lua_pushstring(L, link->peer ? "connect" : "disconnect");
    return 1;
}

// link:send(bytes, is_reliable) does nothing unless it is connected.
static int sendPacket(lua_State* L) {
    Link* link = luaL_checkudata(L, 1, linkType);
    size_t size;
    const char* bytes = luaL_checklstring(L, 2, &size);
    ENetPacket* packet = enet_packet_create(bytes, size,
                                            lua_toboolean(L, 3) ? ENET_PACKET_FLAG_RELIABLE
                                                                : ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && (!link->peer || enet_peer_send(link->peer, 0, packet) < 0)) {
        enet_packet_destroy(packet);
    }
    return 0;
}

// link:hang_up() disconnects once what is reliable has arrived.
static int hangUp(lua_State* L) {
    Link* link = luaL_checkudata(L, 1, linkType);
    if (link->peer) {
        enet_peer_disconnect_later(link->peer, 0);
    }
    return 0;
}

static int collect(lua_State* L) {
    Link* link = luaL_checkudata(L, 1, linkType);
    if (link->host) {
        enet_host_flush(link->host);
        enet_host_destroy(link->host);
    }
    return 0;
}

__attribute__((visibility("default"))) int luaopen_link(lua_State* L) {
    if (enet_initialize() != 0) {
        return luaL_error(L, "ENet cannot start");
    }
    static const luaL_Reg methods[] = {
        {"poll", pollEvent}, {"send", sendPacket}, {"hang_up", hangUp}, {NULL, NULL}};
    luaL_newmetatable(L, linkType);
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");

    static const luaL_Reg functions[] = {
        {"listen", listenAt}, {"connect", connectTo}, {"milliseconds", milliseconds}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
