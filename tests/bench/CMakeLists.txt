spvlink_add_project_test(bench.programs test_bench.py slow)
