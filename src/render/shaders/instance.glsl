// One drawn thing, as m3Instance of instances.h has it. The vertex shader hands it on unchanged.
struct Instance {
    vec3 position; float scale;
    vec4 rotation;
    vec3 lower;    float node;
    vec3 upper;    float palette;
    vec3 velocity; float roughness;
    vec3 spin;     float metal;
    vec3 color;    float tint;
    vec3 corner;   float clearance;
};

Instance unpackInstance(vec4 rows[8]) {
    return Instance(rows[0].xyz, rows[0].w, rows[1], rows[2].xyz, rows[2].w, rows[3].xyz, rows[3].w,
                    rows[4].xyz, rows[4].w, rows[5].xyz, rows[5].w, rows[6].xyz, rows[6].w,
                    rows[7].xyz, rows[7].w);
}

vec3 velocityOf(Instance instance, vec3 point) {
    return instance.velocity + cross(instance.spin, point - instance.position);
}
