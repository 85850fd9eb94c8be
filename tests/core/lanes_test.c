/* The lane rules say which lanes a result depends on, and the evaluator what it is. On random
 * expressions, both must agree with one model, and so with each other. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { EXPRESSIONS = 200, INPUTS = 12, DEPTH = 3, MOST_LANES = 16 };

struct lane {
    double value;
    uint32_t inputs; /* that it depends on, a bit each */
};

/* A scalar, a vector, or a square matrix by columns. */
struct term {
    const char *text;
    struct lane lanes[MOST_LANES];
};

static uint32_t state;
static bool with_products; /* whose sums the evaluator leaves to the driver */

static uint32_t below(uint32_t limit)
{
    return next_random(&state) % limit;
}

static double value_of_input(uint32_t index)
{
    return (double)(index * 5 % 7) - 2.5;
}

static struct lane combine(struct lane a, char operation, struct lane b)
{
    double value =
        operation == '*' ? a.value * b.value : a.value + (operation == '+' ? b.value : -b.value);
    return (struct lane){value, a.inputs | b.inputs};
}

static struct lane dot(const struct lane *a, size_t stride, const struct lane *b, uint32_t count)
{
    struct lane sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = combine(sum, '+', combine(a[i * stride], '*', b[i]));
    return sum;
}

static struct term vector(uint32_t width, uint32_t depth);

static struct term matrix(uint32_t side, uint32_t depth)
{
    struct term result = {.text = text_format("mat%u(", side)};
    uint32_t form = depth ? below(4) : 0;
    if (form == 0) {
        for (size_t column = 0; column < side; column++) {
            struct term part = vector(side, 0);
            memcpy(&result.lanes[column * side], part.lanes, side * sizeof *part.lanes);
            result.text = text_format("%s%s%c", result.text, part.text, ",)"[column + 1 == side]);
        }
        return result;
    }
    struct term a = form == 1 ? vector(side, depth - 1) : matrix(side, depth - 1);
    struct term b = form == 1 ? vector(side, depth - 1) : matrix(side, 0);
    for (size_t i = 0; i < (size_t)side * side; i++) {
        size_t row = i % side;
        size_t column = i / side;
        result.lanes[i] = form == 1   ? combine(a.lanes[row], '*', b.lanes[column])
                          : form == 2 ? dot(&a.lanes[row], side, &b.lanes[column * side], side)
                                      : a.lanes[row * side + column];
    }
    result.text = form == 1   ? text_format("outerProduct(%s, %s)", a.text, b.text)
                  : form == 2 ? text_format("(%s * %s)", a.text, b.text)
                              : text_format("transpose(%s)", a.text);
    return result;
}

static struct term swizzled(uint32_t width, uint32_t depth)
{
    uint32_t available = 2 + below(3);
    struct term source = vector(available, depth);
    struct term result = {.text = text_format("%s.", source.text)};
    for (uint32_t i = 0; i < width; i++) {
        uint32_t lane = below(available);
        result.lanes[i] = source.lanes[lane];
        result.text = text_format("%s%c", result.text, "xyzw"[lane]);
    }
    return result;
}

static struct term joined(uint32_t width, uint32_t depth)
{
    uint32_t split = 1 + below(width - 1);
    struct term result = vector(split, depth);
    struct term rest = vector(width - split, depth);
    memcpy(&result.lanes[split], rest.lanes, (width - split) * sizeof *rest.lanes);
    result.text = text_format("vec%u(%s, %s)", width, result.text, rest.text);
    return result;
}

static struct term lanewise(uint32_t width, uint32_t depth)
{
    char operation = "+-*"[below(3)];
    bool by_scalar = below(3) == 0;
    struct term result = vector(width, depth);
    struct term other = vector(by_scalar ? 1 : width, depth);
    for (uint32_t i = 0; i < width; i++)
        result.lanes[i] = combine(result.lanes[i], operation, other.lanes[by_scalar ? 0 : i]);
    result.text = text_format("(%s %c %s)", result.text, operation, other.text);
    return result;
}

static struct term through_matrix(uint32_t width, uint32_t depth)
{
    struct term m = matrix(width, depth);
    struct term v = vector(width, 0);
    struct term result = {0};
    uint32_t form = below(3);
    uint32_t column = below(width);
    for (size_t i = 0; i < width; i++)
        result.lanes[i] = form == 0   ? dot(&m.lanes[i], width, v.lanes, width)
                          : form == 1 ? dot(v.lanes, 1, &m.lanes[i * width], width)
                                      : m.lanes[(size_t)column * width + i];
    result.text = form == 0   ? text_format("(%s * %s)", m.text, v.text)
                  : form == 1 ? text_format("(%s * %s)", v.text, m.text)
                              : text_format("%s[%u]", m.text, column);
    return result;
}

/* A dot product, or a cross product. */
static struct term product(uint32_t width, uint32_t depth)
{
    struct term a = vector(3, depth);
    struct term b = vector(3, 0);
    struct term result = {text_format("%s(%s, %s)", width == 1 ? "dot" : "cross", a.text, b.text),
                          {dot(a.lanes, 1, b.lanes, 3)}};
    for (uint32_t i = 0; width == 3 && i < 3; i++)
        result.lanes[i] = combine(combine(a.lanes[(i + 1) % 3], '*', b.lanes[(i + 2) % 3]), '-',
                                  combine(a.lanes[(i + 2) % 3], '*', b.lanes[(i + 1) % 3]));
    return result;
}

static struct term vector(uint32_t width, uint32_t depth)
{
    if (!depth && width == 1) {
        uint32_t input = below(INPUTS);
        return (struct term){text_format("in%u", input), {{value_of_input(input), 1U << input}}};
    }
    if (!depth)
        return joined(width, 0);
    uint32_t form = below(with_products ? 8 : 6);
    if (form < 2)
        return lanewise(width, depth - 1);
    if (form == 2 && width % 2 && with_products)
        return product(width, depth - 1);
    if (width == 1 || form < 4)
        return swizzled(width, width == 1 ? depth : depth - 1);
    return form < 6 ? joined(width, depth - 1) : through_matrix(width, depth - 1);
}

static spvlink_stage shader_for(const struct term *term, bool with_constants)
{
    const char *inputs = "";
    for (uint32_t i = 0; i < INPUTS; i++)
        inputs = with_constants ? text_format("%sfloat in%u = %g;", inputs, i, value_of_input(i))
                                : text_format("%sL(%u) in float in%u;", inputs, i, i);
    return fragment_stage(
        text_format("%s L(0) out float color; void main() { color = %s; }", inputs, term->text));
}

static void check_lanes(const struct term *term)
{
    spvlink_stage stage = shader_for(term, false);
    const char *live =
        input_components(link_stages(&stage, 1, options_with(SPVLINK_DESCRIBE)), 0, true);
    for (uint32_t input = 0; input < INPUTS; input++) {
        bool matters = term->lanes[0].inputs >> input & 1;
        spvlink_result *why = NULL;
        spvlink_why(&stage, 1, NULL, SPVLINK_STAGE_FRAGMENT, input, &why);
        destroy_with_test(why);
        ck_assert_msg(matters == (count_matches(live, text_format("\\b%u:x", input)) > 0),
                      "in%u of %s, by the quick rules: %s", input, term->text, live);
        ck_assert_msg(matters == (spvlink_result_step(why, 0) != NULL),
                      "in%u of %s, by the general rules", input, term->text);
    }
}

/* False if the evaluator leaves it to the driver. */
static bool check_value(const struct term *term)
{
    static const char constant[] = "OpConstant %float ";
    spvlink_stage stage = shader_for(term, true);
    const char *text =
        disassemble(result_module(link_stages(&stage, 1, options_with(SPVLINK_OPTIMIZE)), 0));
    if (!count_matches(text, "OpStore %color %float_"))
        return false;
    ck_assert_int_eq(count_matches(text, constant), 1);
    ck_assert_msg(strtof(strstr(text, constant) + strlen(constant), NULL) ==
                      (float)term->lanes[0].value,
                  "%s is %g:\n%s", term->text, term->lanes[0].value, text);
    return true;
}

START_TEST(rules_and_evaluator_agree_with_a_model)
{
    uint32_t evaluated = 0;
    for (uint32_t i = 0; i < EXPRESSIONS; i++) {
        with_products = i % 2;
        struct term term = vector(1, DEPTH);
        check_lanes(&term);
        evaluated += check_value(&term);
    }
    ck_assert_uint_gt(evaluated, EXPRESSIONS / 3);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {rules_and_evaluator_agree_with_a_model};
    return run_tests("lanes", tests, COUNT_OF(tests));
}
