// Dear ImGui's own font has Latin-1 only. Any other character is noted when it is first shown, and
// before the next frame it is taken from whichever of the system's fonts has it.
#include "viewer/binding.h"

#include <algorithm>
#include <backends/imgui_impl_opengl3.h>
#include <fontconfig/fontconfig.h>
#include <fstream>
#include <imgui.h>
#include <imgui_internal.h>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace {

constexpr float fontSize = 14.0f;
constexpr unsigned firstForeign = 0x100;
constexpr size_t mostForeign = 8192; // so that the atlas fits any texture

using Font = std::pair<std::string, int>; // a file, and a face in it

std::set<unsigned> seen;
std::vector<unsigned> waiting;
std::map<Font, std::vector<ImWchar>> ranges; // pairs of a first and a last character, then zero

// Dear ImGui aborts on any other, such as a packed web font.
bool isPlainOpenType(const char* path) {
    std::string tag(4, ' ');
    std::ifstream(path, std::ios::binary).read(tag.data(), 4);
    return tag == std::string("\0\1\0\0", 4) || tag == "OTTO" || tag == "ttcf";
}

bool takeFrom(const FcPattern* font, unsigned character) {
    FcCharSet* characters = nullptr;
    FcChar8* file = nullptr;
    FcBool hasOutlines = FcFalse;
    int index = 0;
    FcPatternGetCharSet(font, FC_CHARSET, 0, &characters);
    FcPatternGetString(font, FC_FILE, 0, &file);
    FcPatternGetBool(font, FC_OUTLINE, 0, &hasOutlines);
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    const char* path = reinterpret_cast<const char*>(file);
    if (!characters || !FcCharSetHasChar(characters, character) || !hasOutlines || !path ||
        !isPlainOpenType(path)) {
        return false;
    }
    int face = index & 0xffff; // the rest names a variation
    auto& own = ranges.try_emplace({path, face}, 1).first->second;
    own.insert(own.begin(), 2, ImWchar(character));
    return true;
}

void findFonts() {
    FcPattern* pattern = FcNameParse(reinterpret_cast<const FcChar8*>("monospace"));
    FcConfigSubstitute(nullptr, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    if (FcFontSet* fonts = FcFontSort(nullptr, pattern, FcTrue, nullptr, &result)) {
        for (unsigned character : waiting) {
            for (int i = 0; i < fonts->nfont && !takeFrom(fonts->fonts[i], character); ++i) {
            }
        }
        FcFontSetDestroy(fonts);
    }
    FcPatternDestroy(pattern);
}

} // namespace

const char* m3CheckShownText(lua_State* L, int index) {
    const char* text = luaL_checkstring(L, index);
    for (const char* next = text; *next;) {
        unsigned character = 0;
        next += std::max(ImTextCharFromUtf8(&character, next, nullptr), 1);
        if (character >= firstForeign && seen.size() < mostForeign &&
            seen.insert(character).second) {
            waiting.push_back(character);
        }
    }
    return text;
}

bool m3UpdateFont() {
    if (waiting.empty()) {
        return false;
    }
    findFonts();
    waiting.clear();
    ImFontAtlas* atlas = ImGui::GetIO().Fonts;
    atlas->Clear();
    atlas->AddFontDefault();
    for (const auto& [font, characters] : ranges) {
        ImFontConfig config;
        config.MergeMode = true;
        config.FontNo = font.second;
        atlas->AddFontFromFileTTF(font.first.c_str(), fontSize, &config, characters.data());
    }
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
    return true;
}
