"""Compute and ray-tracing stages, which are run alone and judged by what they store."""
from harness import CANNOT_JUDGE, DrawingTest, main

RESULTS = "layout(binding=0, std430) buffer Results { vec4 results[]; };"
IMAGE = "layout(binding=1, rgba32f) uniform image2D image;"
SCENE = "layout(binding=2) uniform accelerationStructureEXT scene;"
RAYS = """#extension GL_EXT_ray_tracing : require
    struct Payload { vec3 colour; int bounces; bool done; };"""
INCOMING = RAYS + "layout(location=0) rayPayloadInEXT Payload payload;"
FEW = ("--trials", 2)


class Compute(DrawingTest):
    def test_buffers_and_workgroup_memory(self):
        stages = {"comp": RESULTS + """layout(local_size_x=8) in;
            shared vec4 row[8];
            void main() {
                uint own = gl_LocalInvocationIndex;
                row[own] = results[512 + gl_GlobalInvocationID.x];
                barrier();
                results[gl_GlobalInvocationID.x] = row[7 - own] * (1 + gl_WorkGroupID.y);
            }"""}
        self.differs(stages, "7 - own", "own", says="set 0 binding 0 at byte")
        self.differs(stages, "gl_WorkGroupID.y", "0")
        self.differs(stages, "local_size_x=8", "local_size_x=4")
        self.agrees(stages, "barrier();", "barrier(); vec4 unused = row[0];", *FEW,
                    says=r"exact in \d+ words of data")

    def test_an_image_and_a_specialization_constant(self):
        stages = {"comp": IMAGE + """layout(local_size_x_id=1, local_size_y=4) in;
            layout(constant_id=0) const int STEP = 2;
            void main() { imageStore(image, ivec2(gl_GlobalInvocationID), vec4(STEP)); }"""}
        self.differs(stages, "vec4(STEP)", "vec4(2)", *FEW, says="binding 1")
        self.agrees(stages, "vec4(STEP)", "vec4(5)", "--spec", "0=5", *FEW, target="vulkan1.0")

    def test_a_short_texel_is_filled_with_zeros(self):
        stages = {"comp": """#extension GL_EXT_spirv_intrinsics : require
            layout(binding=1) writeonly uniform image2D image;
            spirv_instruction(id=99) void store(writeonly image2D to, ivec2 at, vec3 texel);
            void main() { store(image, ivec2(gl_GlobalInvocationID), vec3(2, 3, 4)); }"""}
        short = "store(image, ivec2(gl_GlobalInvocationID), vec3(2, 3, 4))"
        whole = "imageStore(image, ivec2(gl_GlobalInvocationID), vec4(2, 3, 4, {}))"
        self.agrees(stages, short, whole.format(0), *FEW)
        self.differs(stages, short, whole.format(1), *FEW, says="was 0 and is 1")

    def test_a_shader_that_stores_nothing(self):
        stages = {"comp": RESULTS + "void main() { if (results[0].x > 1e9) results[1].x = 0; }"}
        self.expect(CANNOT_JUDGE, stages, stages, *FEW, says="stores nothing")
        stages = {"comp": "void main() {}"}
        self.expect(CANNOT_JUDGE, stages, stages, says="nothing to store to")

    def test_a_ray_query(self):
        stages = {"comp": "#extension GL_EXT_ray_query : require\n" + RESULTS + SCENE + """
            void main() {
                rayQueryEXT query;
                rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 255, vec3(0), 0,
                                      results[9].xyz, 100);
                while (rayQueryProceedEXT(query)) {}
                results[0].x = rayQueryGetIntersectionTEXT(query, true);
            }"""}
        self.differs(stages, "vec3(0)", "vec3(0, 0, 1)", *FEW)


class RayTracing(DrawingTest):
    def test_ray_generation(self):
        stages = {"rgen": RAYS + IMAGE + SCENE + """
            layout(location=0) rayPayloadEXT Payload payload;
            layout(location=1) callableDataEXT vec2 data;
            void main() {
                payload.colour.y = 3;
                traceRayEXT(scene, 0, 255, 0, 0, 1, vec3(gl_LaunchIDEXT), 0.5, vec3(1), 9, 0);
                executeCallableEXT(2, 1);
                imageStore(image, ivec2(gl_LaunchIDEXT), vec4(payload.colour, data.y));
            }"""}
        for old, new in (("payload.colour.y = 3;", ""), ("0, 0, 1,", "0, 0, 0,"),
                         ("vec3(1)", "vec3(1, 1, 2)"), ("(2, 1)", "(3, 1)")):
            self.differs(stages, old, new, *FEW, says="binding 1")
        self.agrees(stages, "= 3;", "= 4; payload.colour.y = 3;", *FEW)

    def test_a_miss_and_its_shader_record(self):
        stages = {"rmiss": INCOMING + """layout(shaderRecordEXT) buffer Record { vec3 sky; };
            void main() { payload.colour *= sky + gl_WorldRayDirectionEXT; }"""}
        self.differs(stages, "sky +", "sky.xyy +", *FEW, says="scalar 2 of the payload")
        self.agrees(stages, "sky + gl_WorldRayDirectionEXT", "gl_WorldRayDirectionEXT + sky", *FEW)

    def test_a_closest_hit(self):
        stages = {"rchit": INCOMING + """hitAttributeEXT vec2 weights;
            void main() { payload.colour.xy = weights; payload.bounces += gl_PrimitiveID; }"""}
        self.differs(stages, "= weights", "= weights.yx", *FEW)
        self.differs(stages, "gl_PrimitiveID", "1", *FEW, says="scalar 3 of the payload")

    def test_any_hit(self):
        stages = {"rahit": INCOMING + """
            void main() { if (gl_InstanceID == 0) ignoreIntersectionEXT; }"""}
        self.differs(stages, "ignoreIntersectionEXT", "return", *FEW, says="of the hit of ray")
        self.agrees(stages, "== 0", "< 1", *FEW)

    def test_an_intersection(self):
        stages = {"rint": RAYS + """hitAttributeEXT vec3 normal;
            void main() { normal = gl_ObjectRayOriginEXT; reportIntersectionEXT(1.5, 7); }"""}
        self.differs(stages, "OriginEXT;", "OriginEXT.xyy;", *FEW, says="hit attribute 2")
        self.differs(stages, ", 7)", ", 6)", *FEW, says="the kind of the hit")

    def test_a_callable(self):
        stages = {"rcall": RAYS + """layout(location=0) callableDataInEXT Payload data;
            void main() { data.done = data.bounces > 2; }"""}
        self.differs(stages, "> 2", "> 3", *FEW, says="scalar 4 of the payload")
        self.agrees(stages, "> 2", ">= 3", *FEW)


if __name__ == "__main__":
    main()
