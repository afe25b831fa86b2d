// While nothing moves, the picture is the mean of its samples.
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    writeBlend(sampleAt(pixel), compress(texelFetch(historyBuffer, pixel, 0).rgb), historyWeight);
}
