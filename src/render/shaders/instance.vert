// Places a mesh. The unit cube is stretched over the instance's box.
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 attributes[8];

flat out vec4 rows[8];
out vec3 meshPoint, meshNormal;

void main() {
    rows = attributes;
    Instance instance = unpackInstance(attributes);
    vec3 local = instance.scale * mix(instance.lower, instance.upper, vertex);
    meshPoint = instance.position + rotate(instance.rotation, local);
    meshNormal = rotate(instance.rotation, vertexNormal);
    gl_Position = toClip(meshPoint);
}
