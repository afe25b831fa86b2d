// A line or a point of the overlay, as a rectangle on the screen around its two ends.
layout(location = 2) in vec4 attributes[3]; // from and width; to; colour

flat out vec4 ends, depthsAndWidth;
flat out vec3 color;

void main() {
    vec3 from = attributes[0].xyz, to = attributes[1].xyz;
    float a = dot(from, forward) - 2.0 * NEAR, b = dot(to, forward) - 2.0 * NEAR;
    vec3 atNear = mix(from, to, a / (a == b ? 1.0 : a - b));
    from = a < 0.0 ? atNear : from;
    to = b < 0.0 ? atNear : to;
    ends = vec4(toPixel(from), toPixel(to)) + jitter.xyxy;
    depthsAndWidth = vec4(dot(from, forward), dot(to, forward), attributes[0].w, 0.0);
    color = attributes[2].rgb;

    vec2 along = normalize(ends.zw - ends.xy + vec2(1e-3, 0.0)) * (0.5 * attributes[0].w + 1.0);
    vec2 corner = (gl_VertexID & 1) == 0 ? ends.xy - along : ends.zw + along;
    corner += vec2(-along.y, along.x) * ((gl_VertexID & 2) == 0 ? -1.0 : 1.0);
    gl_Position = vec4(2.0 * corner / screen - 1.0, a < 0.0 && b < 0.0 ? 2.0 : 0.0, 1.0);
}
