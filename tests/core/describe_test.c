/* What a result says about the link. */
#include "support/support.h"

#include <string.h>

enum { VERTEX, FRAGMENT };

static const spvlink_result *describe(uint32_t flags)
{
    spvlink_stage stages[] = {
        vertex_stage(
            "layout(set=1, binding=2) uniform Used { float scale; } used;"
            "layout(set=0, binding=3) uniform Freed { float bias; } freed;"
            "L(0) in vec4 p; L(1) in vec3 tangent;"
            "L(0) out vec4 uv; L(1) out mat2 dead; L(3) out float fixed_; L(4) out float copy;"
            "L(5) out float fog;"
            "void main() { uv = p; dead = mat2(tangent.x + freed.bias); fixed_ = 2.0;"
            "              copy = p.y; fog = used.scale; gl_Position = p; }"),
        fragment_stage(
            "L(0) in vec4 uv; L(1) in mat2 dead; L(3) in float fixed_; L(4) in float copy;"
            "L(5) in float fog; L(0) out vec4 color;"
            "void main() { color = vec4(uv.xy, fixed_ * copy, fog * gl_FragCoord.z); }")};
    return link_stages(stages, 2, options_with(flags | SPVLINK_DESCRIBE));
}

static const spvlink_variable *variable_named(const spvlink_result *result, size_t stage,
                                              const char *name)
{
    for (size_t i = 0;; i++) {
        const spvlink_variable *variable = spvlink_result_variable(result, stage, i);
        ck_assert_msg(variable != NULL, "no variable %s", name);
        if (strcmp(variable->builtin ? variable->builtin : variable->name, name) == 0)
            return variable;
    }
}

START_TEST(variables_have_types_and_fates)
{
    const spvlink_result *result = describe(0);
    for (size_t stage = VERTEX; stage <= FRAGMENT; stage++) {
        const spvlink_variable *dead = variable_named(result, stage, "dead");
        ck_assert_str_eq(dead->type, "mat2");
        ck_assert(dead->is_output == (stage == VERTEX) && !dead->live);
        ck_assert(dead->location == 1 && dead->component_count == 4);
        ck_assert_int_eq(dead->fate, SPVLINK_FATE_REMOVED);
        ck_assert_uint_eq(dead->components[0].new_location, SPVLINK_NONE);
        ck_assert_int_eq(variable_named(result, stage, "uv")->fate, SPVLINK_FATE_NARROWED);
        ck_assert_int_eq(variable_named(result, stage, "fog")->fate, SPVLINK_FATE_KEPT);
    }
    ck_assert(variable_named(result, FRAGMENT, "FragCoord")->live);
    ck_assert(variable_named(result, VERTEX, "Position")->live);
    const spvlink_variable *attribute = variable_named(result, VERTEX, "tangent");
    ck_assert(!attribute->live && attribute->fate == SPVLINK_FATE_KEPT);
}
END_TEST

START_TEST(every_component_is_mapped_to_its_new_place)
{
    const spvlink_result *result = describe(SPVLINK_OPTIMIZE);
    const spvlink_component *fixed = variable_named(result, FRAGMENT, "fixed_")->components;
    ck_assert_int_eq(fixed->fate, SPVLINK_FATE_CONSTANT);
    ck_assert_uint_eq(fixed->constant, 0x40000000);

    const spvlink_component *uv = variable_named(result, FRAGMENT, "uv")->components;
    const spvlink_component *copy = variable_named(result, FRAGMENT, "copy")->components;
    ck_assert(copy->live && copy->fate == SPVLINK_FATE_DUPLICATE);
    ck_assert(copy->new_location == uv[1].new_location &&
              copy->new_component == uv[1].new_component);

    const spvlink_component *fog = variable_named(result, FRAGMENT, "fog")->components;
    const spvlink_component *written = variable_named(result, VERTEX, "fog")->components;
    ck_assert_int_eq(fog->fate, SPVLINK_FATE_MOVED);
    ck_assert(fog->new_location == uv->new_location && written->new_location == uv->new_location);
    ck_assert_uint_eq(written->new_component, fog->new_component);
    ck_assert_uint_eq(
        1U << uv[0].new_component | 1U << uv[1].new_component | 1U << fog->new_component, 7);
}
END_TEST

START_TEST(sizes_are_those_of_the_modules)
{
    const spvlink_result *result = describe(0);
    const spvlink_stage_info *info = spvlink_result_stage(result, VERTEX);
    ck_assert(info->kind == SPVLINK_STAGE_VERTEX && !info->left_alone);
    ck_assert_str_eq(info->entry, "main");
    ck_assert(info->before->output_locations == 6 && info->before->output_components == 11);
    ck_assert(info->after->output_locations == 4 && info->after->output_components == 5);
    ck_assert_uint_eq(info->after->bytes, result_module(result, VERTEX).word_count * 4);
    ck_assert_uint_lt(info->after->instructions, info->before->instructions);
    ck_assert_ptr_null(spvlink_result_stage(result, 2));
}
END_TEST

START_TEST(bindings_say_whether_they_are_still_used)
{
    const spvlink_result *result = describe(0);
    for (size_t i = 0; i < 2; i++) {
        const spvlink_binding *binding = spvlink_result_binding(result, VERTEX, i);
        ck_assert_str_eq(text_format("%s %u %u", binding->name, binding->set, binding->binding),
                         binding->used ? "used 1 2" : "freed 0 3");
    }
    ck_assert_ptr_null(spvlink_result_binding(result, VERTEX, 2));
}
END_TEST

START_TEST(an_input_that_is_never_written_is_reported_with_its_line)
{
    spvlink_stage stages[] = {
        vertex_stage("L(3) out float v; void main() {}"),
        compile_with(SPVLINK_STAGE_FRAGMENT,
                     "L(3) in float v; L(0) out float color;\nvoid main() {\ncolor = v;\n}",
                     COMPILE_LINES)};
    const spvlink_diagnostic *diagnostic =
        spvlink_result_diagnostic(link_stages(stages, 2, options_with(SPVLINK_DESCRIBE)), 0);
    ck_assert(diagnostic && diagnostic->kind == SPVLINK_DIAGNOSTIC_UNWRITTEN);
    ck_assert(diagnostic->stage == FRAGMENT && diagnostic->producer == VERTEX);
    ck_assert(diagnostic->location == 3 && diagnostic->source.line == 3);
    ck_assert_str_eq(diagnostic->source.file, "shader.frag");
}
END_TEST

START_TEST(every_mismatch_is_reported)
{
    spvlink_stage stages[] = {
        vertex_stage("void main() {}"),
        fragment_stage("L(1) in float a; L(4) in float b; L(0) out float color;"
                       "void main() { color = a + b; }")};
    spvlink_options options = options_with(SPVLINK_MATCH_ONLY);
    spvlink_result *result = NULL;
    ck_assert_int_eq(spvlink_link(stages, 2, &options, &result), SPVLINK_ERROR_MISMATCH);
    destroy_with_test(result);
    ck_assert_uint_eq(spvlink_result_diagnostic(result, 0)->location, 1);
    ck_assert_uint_eq(spvlink_result_diagnostic(result, 1)->location, 4);
    ck_assert_ptr_null(spvlink_result_diagnostic(result, 2));
}
END_TEST

START_TEST(describing_changes_no_module)
{
    size_t count = 0;
    const struct pipeline *pipeline = corpus_pipelines(&count);
    for (; count--; pipeline++) {
        spvlink_options options = options_with(SPVLINK_OPTIMIZE);
        const spvlink_result *plain = link_stages(pipeline->stages, pipeline->count, options);
        options.flags |= SPVLINK_DESCRIBE | SPVLINK_CHECK_PASSES;
        const spvlink_result *described = link_stages(pipeline->stages, pipeline->count, options);
        for (size_t i = 0; i < pipeline->count; i++) {
            ck_assert_msg(same_words(result_module(plain, i), result_module(described, i)), "%s",
                          pipeline->name);
        }
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {variables_have_types_and_fates,
                            every_component_is_mapped_to_its_new_place,
                            sizes_are_those_of_the_modules,
                            bindings_say_whether_they_are_still_used,
                            an_input_that_is_never_written_is_reported_with_its_line,
                            every_mismatch_is_reported,
                            describing_changes_no_module};
    return run_tests("describe", tests, COUNT_OF(tests));
}
