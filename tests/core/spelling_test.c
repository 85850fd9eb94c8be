/* The check that keeps a typo in a `lacks` pattern from passing. */
#include "support/support.h"

static const char text[] = "OpStore %color %packed_high_0";

START_TEST(names_that_exist_pass)
{
    ck_assert_ptr_null(misspelt_word("OpCapability Float16|Sinh\\b|DebugInlinedAt", text));
    ck_assert_ptr_null(misspelt_word("OpStore %color %int_([0-79]|1[0-5])$", text));
    ck_assert_ptr_null(misspelt_word("OpDecorate %[a-z_]*high[a-z_]* RelaxedPrecision", text));
    ck_assert_ptr_null(misspelt_word("OpSelect %mat2v2float|%float_n0_5", text));
}
END_TEST

START_TEST(typos_are_named)
{
    ck_assert_str_eq(misspelt_word("OpCompositeInsret", text), "OpCompositeInsret");
    ck_assert_str_eq(misspelt_word("OpDecorate .* Volatil", NULL), "Volatil");
    ck_assert_str_eq(misspelt_word("OpStore %colour", text), "colour");
    ck_assert_str_eq(misspelt_word("OpStore %colo", text), "colo");
    ck_assert_str_eq(misspelt_word("OpLoad %v4flaot", text), "v4flaot");
    ck_assert_str_eq(misspelt_word("opUndef", text), "opUndef");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {names_that_exist_pass, typos_are_named};
    return run_tests("spelling", tests, COUNT_OF(tests));
}
