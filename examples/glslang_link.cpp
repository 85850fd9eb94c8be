// Compiles two stages with glslang, its optimizer off, and links them in the same process.
//
//   glslang_link VERTEX FRAGMENT VERTEX.spv FRAGMENT.spv
//
// A source whose name ends in .hlsl is HLSL, with the entry point `main`; any other is GLSL.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spvlink/spvlink.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

[[noreturn]] static void fail(const char *subject, const char *cause)
{
    std::cerr << subject << ": " << cause << "\n";
    std::exit(EXIT_FAILURE);
}

static bool is_hlsl(const char *path)
{
    return std::filesystem::path(path).extension() == ".hlsl";
}

static std::vector<uint32_t> compile(const char *path, EShLanguage stage)
{
    std::ifstream file(path, std::ios::binary);
    if (!file)
        fail(path, "cannot be read");
    const std::string source(std::istreambuf_iterator<char>(file), {});
    const char *text = source.c_str();
    const auto messages = EShMessages(EShMsgSpvRules | EShMsgVulkanRules |
                                      (is_hlsl(path) ? EShMsgReadHlsl : EShMsgDefault));

    glslang::TShader shader(stage);
    shader.setStrings(&text, 1);
    shader.setEntryPoint("main");
    shader.setEnvInput(is_hlsl(path) ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, stage,
                       glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_0);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_0);
    if (!shader.parse(GetDefaultResources(), 100, false, messages))
        fail(path, shader.getInfoLog());
    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(messages))
        fail(path, program.getInfoLog());

    glslang::SpvOptions options;
    options.disableOptimizer = true;
    std::vector<uint32_t> words;
    glslang::GlslangToSpv(*program.getIntermediate(stage), words, &options);
    return words;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        fail("usage", "glslang_link VERTEX FRAGMENT VERTEX.spv FRAGMENT.spv");
    glslang::InitializeProcess();
    const std::vector<uint32_t> code[] = {compile(argv[1], EShLangVertex),
                                          compile(argv[2], EShLangFragment)};
    glslang::FinalizeProcess();

    spvlink_stage stages[2] = {};
    spvlink_options options = {};
    options.struct_size = sizeof options;
    options.flags = SPVLINK_OPTIMIZE;
    for (size_t i = 0; i < 2; i++) {
        stages[i].words = code[i].data();
        stages[i].word_count = code[i].size();
        if (is_hlsl(argv[1 + i]))
            options.flags |= SPVLINK_LEGALIZE_HLSL;
    }
    spvlink_result *result = nullptr;
    if (spvlink_link(stages, 2, &options, &result) != SPVLINK_OK)
        fail("spvlink", spvlink_result_message(result));

    for (size_t i = 0; i < 2; i++) {
        size_t count = 0;
        const uint32_t *words = spvlink_result_words(result, i, &count);
        std::ofstream file(argv[3 + i], std::ios::binary);
        file.write(reinterpret_cast<const char *>(words), std::streamsize(count * sizeof *words));
        if (!file.flush())
            fail(argv[3 + i], "cannot be written");
    }
    spvlink_result_destroy(result);
    return EXIT_SUCCESS;
}
