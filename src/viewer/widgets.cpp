// Dear ImGui's widgets for Lua. One that edits a value takes it, and returns it as it now is.
// Colours are 0xRRGGBB. A user's text is never taken for a format or for a widget's name.
#include "viewer/binding.h"

#include <cstdio>
#include <imgui.h>
#include <initializer_list>

namespace {

float toFloat(lua_State* L, int index) {
    return float(luaL_checknumber(L, index));
}

ImVec2 toPoint(lua_State* L, int index) {
    return {toFloat(L, index), toFloat(L, index + 1)};
}

ImU32 toColor(lua_State* L, int index) {
    auto rgb = ImU32(luaL_optinteger(L, index, 0xffffff));
    return IM_COL32(rgb >> 16 & 0xff, rgb >> 8 & 0xff, rgb & 0xff, 0xff);
}

int pushBoolean(lua_State* L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

// begin_panel(name, x, y, width, height, opacity). A height of 0 fits the contents. A panel with
// no opacity lies behind the others, and lets the pointer through.
int beginPanel(lua_State* L) {
    ImGuiWindowFlags flags = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                             ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                             ImGuiWindowFlags_NoFocusOnAppearing;
    auto opacity = float(luaL_optnumber(L, 6, 1.0));
    if (opacity == 0.0f) {
        flags |= ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoBringToFrontOnFocus |
                 ImGuiWindowFlags_NoScrollbar;
    }
    ImGui::SetNextWindowPos(toPoint(L, 2));
    ImGui::SetNextWindowSize(toPoint(L, 4));
    ImGui::SetNextWindowBgAlpha(opacity);
    ImGui::Begin(luaL_checkstring(L, 1), nullptr, flags);
    return 0;
}

int endPanel(lua_State*) {
    ImGui::End();
    return 0;
}

// text(text, color), wrapped to the panel
int text(lua_State* L) {
    const char* words = m3CheckShownText(L, 1);
    ImGui::PushStyleColor(ImGuiCol_Text, toColor(L, 2));
    ImGui::TextWrapped("%s", words);
    ImGui::PopStyleColor();
    return 0;
}

// label(text, width): what stands before a widget, which then fills the rest of the line
int label(lua_State* L) {
    const char* words = m3CheckShownText(L, 1);
    float width = toFloat(L, 2);
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(words);
    if (ImGui::GetItemRectSize().x < width - 2.0f * ImGui::GetStyle().ItemSpacing.x) {
        ImGui::SameLine(width);
    }
    return 0;
}

// tooltip(text), for the last item
int tooltip(lua_State* L) {
    const char* words = m3CheckShownText(L, 1);
    if (ImGui::IsItemHovered() && !ImGui::IsItemActive()) {
        ImGui::BeginTooltip();
        ImGui::PushTextWrapPos(24.0f * ImGui::GetFontSize());
        ImGui::TextUnformatted(words);
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }
    return 0;
}

int sameLine(lua_State*) {
    ImGui::SameLine();
    return 0;
}

// next_width(width); below zero, it leaves so much of the line
int nextWidth(lua_State* L) {
    ImGui::SetNextItemWidth(toFloat(L, 1));
    return 0;
}

// last_item() -> x, y, width, height, whether it is being held
int lastItem(lua_State* L) {
    ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
    for (float number : {corner.x, corner.y, size.x, size.y}) {
        lua_pushnumber(L, number);
    }
    return 4 + pushBoolean(L, ImGui::IsItemActive());
}

// section(title, starts_open) -> is_open
int section(lua_State* L) {
    ImGuiTreeNodeFlags flags = lua_toboolean(L, 2) ? ImGuiTreeNodeFlags_DefaultOpen : 0;
    return pushBoolean(L, ImGui::CollapsingHeader(luaL_checkstring(L, 1), flags));
}

// button(title, width) -> was_clicked
int button(lua_State* L) {
    ImVec2 size(float(luaL_optnumber(L, 2, 0.0)), 0.0f);
    return pushBoolean(L, ImGui::Button(luaL_checkstring(L, 1), size));
}

// radio(title, is_chosen) -> was_clicked
int radio(lua_State* L) {
    return pushBoolean(L, ImGui::RadioButton(luaL_checkstring(L, 1), lua_toboolean(L, 2) != 0));
}

// checkbox(title, value)
int checkbox(lua_State* L) {
    bool value = lua_toboolean(L, 2) != 0;
    ImGui::Checkbox(luaL_checkstring(L, 1), &value);
    return pushBoolean(L, value);
}

const char* numberFormat(lua_State* L, int isWhole) {
    return lua_toboolean(L, isWhole) ? "%.0f" : "%.6g";
}

// slider(name, value, is_whole, low, high)
int slider(lua_State* L) {
    double value = luaL_checknumber(L, 2), low = luaL_checknumber(L, 4);
    double high = luaL_checknumber(L, 5);
    ImGui::SliderScalar(luaL_checkstring(L, 1), ImGuiDataType_Double, &value, &low, &high,
                        numberFormat(L, 3), ImGuiSliderFlags_NoRoundToFormat);
    lua_pushnumber(L, value);
    return 1;
}

// drag(name, value, is_whole, change_per_pixel): a slider with no ends
int drag(lua_State* L) {
    double value = luaL_checknumber(L, 2);
    ImGui::DragScalar(luaL_checkstring(L, 1), ImGuiDataType_Double, &value, toFloat(L, 4), nullptr,
                      nullptr, numberFormat(L, 3));
    lua_pushnumber(L, value);
    return 1;
}

// combo(name, place, texts)
int combo(lua_State* L) {
    int place = int(luaL_checkinteger(L, 2)) - 1;
    luaL_checktype(L, 3, LUA_TTABLE);
    auto textAt = [](void* state, int index, const char** words) {
        auto* lua = static_cast<lua_State*>(state);
        *words = lua_rawgeti(lua, 3, index + 1) == LUA_TSTRING ? m3CheckShownText(lua, -1) : "";
        lua_pop(lua, 1); // the list keeps it
        return true;
    };
    ImGui::Combo(luaL_checkstring(L, 1), &place, textAt, L, int(lua_rawlen(L, 3)), 20);
    lua_pushinteger(L, place + 1);
    return 1;
}

// field(name, text), which changes on Enter
int field(lua_State* L) {
    char buffer[4096];
    std::snprintf(buffer, sizeof buffer, "%s", m3CheckShownText(L, 2));
    if (ImGui::InputText(luaL_checkstring(L, 1), buffer, sizeof buffer,
                         ImGuiInputTextFlags_EnterReturnsTrue)) {
        lua_pushstring(L, buffer);
    } else {
        lua_pushvalue(L, 2);
    }
    return 1;
}

// canvas(height): room to draw in, as wide as the panel
int canvas(lua_State* L) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, toFloat(L, 1)});
    return 0;
}

// draw_box(x1, y1, x2, y2, color)
int drawBox(lua_State* L) {
    ImGui::GetWindowDrawList()->AddRectFilled(toPoint(L, 1), toPoint(L, 3), toColor(L, 5));
    return 0;
}

// draw_line(x1, y1, x2, y2, color)
int drawLine(lua_State* L) {
    ImGui::GetWindowDrawList()->AddLine(toPoint(L, 1), toPoint(L, 3), toColor(L, 5));
    return 0;
}

// draw_text(x, y, text, color, size, wrap_width) -> height. A shadow lets it be read on a picture.
int drawText(lua_State* L) {
    ImVec2 place = toPoint(L, 1);
    const char* words = m3CheckShownText(L, 3);
    auto size = float(luaL_optnumber(L, 5, ImGui::GetFontSize()));
    auto wrap = float(luaL_optnumber(L, 6, 0.0));
    ImDrawList* list = ImGui::GetWindowDrawList();
    ImFont* font = ImGui::GetFont();
    list->AddText(font, size, {place.x + 1, place.y + 1}, IM_COL32_BLACK, words, nullptr, wrap);
    list->AddText(font, size, place, toColor(L, 4), words, nullptr, wrap);
    lua_pushnumber(L, font->CalcTextSizeA(size, FLT_MAX, wrap, words).y);
    return 1;
}

} // namespace

const luaL_Reg m3WidgetFunctions[] = {
    {"begin_panel", beginPanel},
    {"end_panel", endPanel},
    {"text", text},
    {"label", label},
    {"tooltip", tooltip},
    {"same_line", sameLine},
    {"next_width", nextWidth},
    {"last_item", lastItem},
    {"section", section},
    {"button", button},
    {"radio", radio},
    {"checkbox", checkbox},
    {"slider", slider},
    {"drag", drag},
    {"combo", combo},
    {"field", field},
    {"canvas", canvas},
    {"draw_box", drawBox},
    {"draw_line", drawLine},
    {"draw_text", drawText},
    {},
};
