// Triangles into the G-buffer, seen from either side.
flat in vec4 rows[8];
in vec3 meshPoint, meshNormal;

void main() {
    Instance mesh = unpackInstance(rows);
    vec3 normal = normalize(gl_FrontFacing ? meshNormal : -meshNormal);
    writeSurface(dot(meshPoint, forward), normal, velocityOf(mesh, meshPoint), mesh.clearance,
                 Surface(mesh.color, mesh.roughness, mesh.metal, 0.0));
}
