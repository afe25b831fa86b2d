// The sheet of text in `source`, whose rows run from the top.
out vec4 outColor;

void main() {
    outColor = texelFetch(source, ivec2(gl_FragCoord.x, screen.y - gl_FragCoord.y), 0);
}
