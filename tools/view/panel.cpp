#include "view/panel.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "bench/scenes/catalogue.hpp"
#include "input/suggest.hpp"
#include "output/text.hpp"
#include "output/utf8_path.hpp"
#include "run/messages.hpp"
#include "scene/limits.hpp"

namespace scree::tools::view {
namespace {

constexpr ImGuiSliderFlags by_ratio = ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp;
/// In the order of `Integrator`.
constexpr auto integrator_names = std::to_array<std::string_view>({"semi-implicit Euler", "explicit Euler", "Verlet"});

constexpr const char* key_list =
    "left drag    move a body, or orbit\n"
    "right drag   orbit\n"
    "middle drag  pan; or shift and drag\n"
    "wheel        zoom\n"
    "F            show the whole scene\n"
    "space N R    pause, step, reset\n"
    "B T          drop, throw at cursor\n"
    "X            the next shape\n"
    "C            a character, or none\n"
    "W A S D, E   walk, jump\n"
    "1 to 5, V    overlays, colours\n"
    "H            hide the panel\n"
    "F12          save a picture\n"
    "Esc          quit";

/// The names must be literals, which end in a zero.
template <class Choice>
bool choose(const char* label, Choice& chosen, Words names) {
  const Choice before = chosen;
  if (ImGui::BeginCombo(label, names[static_cast<std::size_t>(chosen)].data())) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (ImGui::Selectable(names[i].data(), static_cast<Choice>(i) == before)) chosen = static_cast<Choice>(i);
    }
    ImGui::EndCombo();
  }
  return chosen != before;
}

bool section(const char* title, bool open = true) {
  return ImGui::CollapsingHeader(title, open ? ImGuiTreeNodeFlags_DefaultOpen : ImGuiTreeNodeFlags_None);
}

void scene_controls(Viewer& viewer) {
  const std::string name = utf8_path(viewer.sandbox.source().name).filename().string();
  if (ImGui::BeginCombo("scene", name.c_str(), ImGuiComboFlags_HeightLarge)) {
    for (const bench::BuiltIn& scene : bench::built_ins()) {
      if (ImGui::Selectable(scene.name.data(), scene.name == name))
        viewer.attempt([&] { viewer.open({std::string(scene.name)}); });
      if (ImGui::IsItemHovered())
        ImGui::SetTooltip("%s\n%s bodies", scene.description.data(), count_text(scene.bodies).c_str());
    }
    ImGui::EndCombo();
  }
  const ImVec2 third{(ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3, 0};
  if (ImGui::Button(viewer.paused ? "Run###pause" : "Pause###pause", third)) viewer.paused = !viewer.paused;
  ImGui::SameLine();
  if (ImGui::Button("Step", third)) viewer.attempt([&] { viewer.single_step(); });
  ImGui::SameLine();
  if (ImGui::Button("Reset", third)) viewer.attempt([&] { viewer.reset(); });
}

void settings(Viewer& viewer) {
  const WorldSettings now = viewer.sandbox.world().settings();
  Overrides chosen = viewer.sandbox.overrides();
  bool changed = false;
  const auto offer = [&](auto& setting, auto value, const auto& widget) {
    if (!widget(value)) return;
    setting = value;
    changed = true;
  };
  const int cores = std::max({static_cast<int>(std::thread::hardware_concurrency()), now.threads, 2});
  offer(chosen.threads, now.threads,
        [&](int& value) { return ImGui::SliderInt("threads", &value, 1, cores, "%d", ImGuiSliderFlags_AlwaysClamp); });
  offer(chosen.substeps, viewer.sandbox.scene().substeps, [](int& value) {
    // A typed number may lie beyond the slider's end.
    const bool moved = ImGui::SliderInt("substeps", &value, 1, 32);
    value = std::clamp(value, 1, static_cast<int>(limits::substeps));
    return moved;
  });
  offer(chosen.gravity, now.gravity, [](Vec3& value) {
    std::array parts{value.x, value.y, value.z};
    const bool moved =
        ImGui::DragFloat3("gravity", parts.data(), 0.05F, -1e6F, 1e6F, "%.2f", ImGuiSliderFlags_AlwaysClamp);
    value = {parts[0], parts[1], parts[2]};
    return moved;
  });
  offer(chosen.integrator, now.integrator,
        [](Integrator& value) { return choose("integrator", value, integrator_names); });
  if (changed) viewer.attempt([&] { viewer.sandbox.change(chosen); });
  ImGui::SliderFloat("pace", &viewer.pace, 0.01F, 10, "%.2f x real time", by_ratio);
}

void looks(Viewer& viewer) {
  Look& look = viewer.look;
  choose("colour by", look.colouring.by, colour_names);
  if (look.colouring.by == ColourBy::Speed)
    ImGui::SliderFloat("red at", &*look.colouring.top_speed, 0.001F, 1000, "%.3f m/s", by_ratio);
  choose("walls", look.walls, wall_style_names);
  const float second_column = ImGui::GetWindowWidth() / 2;
  int count = 0;
  const auto check_box = [&](const char* label, bool& value) {
    if (count++ % 2 == 1) ImGui::SameLine(second_column);
    ImGui::Checkbox(label, &value);
  };
  for (const OverlaySwitch& overlay : overlay_switches) check_box(overlay.name.data(), look.overlays.*overlay.is_on);
  check_box("x-ray", look.x_ray);
  check_box("fine shading", look.fine);
  ImGui::SameLine(second_column);
  if (ImGui::Button("Copy camera flags")) ImGui::SetClipboardText(camera_flags(viewer.camera).c_str());
}

void toys(Viewer& viewer) {
  const float unit = viewer.sandbox.world().settings().length_scale;
  Toy& toy = viewer.toy;
  choose("shape", toy.kind, toy_names);
  ImGui::SliderFloat("size", &toy.size, unit / 4, 20 * unit, "%.3g m", by_ratio);
  ImGui::SliderFloat("speed", &toy.speed, std::sqrt(unit), 300 * std::sqrt(unit), "%.3g m/s", by_ratio);
  const Ray ahead = viewer.camera.ray_through({});
  if (ImGui::Button("Drop")) viewer.attempt([&] { viewer.sandbox.drop(toy, ahead); });
  ImGui::SameLine();
  if (ImGui::Button("Throw")) viewer.attempt([&] { viewer.sandbox.toss(toy, ahead); });
  ImGui::SameLine();
  if (ImGui::Button(viewer.sandbox.character() ? "Remove character" : "Add character"))
    viewer.attempt([&] { viewer.toggle_character(ahead); });
}

ImU32 phase_colour(std::size_t phase) {
  return ImColor::HSV(std::fmod(0.02F + 0.311F * static_cast<float>(phase), 1.0F), 0.58F, 0.92F);
}

/// A bar for each step with its phases stacked, and under that their means.
void phase_plot(const std::deque<std::vector<PhaseTime>>& history) {
  if (history.empty()) return ImGui::TextDisabled("No step has been taken.");
  std::vector<double> means(history.back().size());
  std::vector<double> totals;
  for (const std::vector<PhaseTime>& step : history) {
    totals.push_back(0);
    for (std::size_t phase = 0; phase < step.size(); ++phase) {
      means[phase] += step[phase].seconds / static_cast<double>(history.size());
      totals.back() += step[phase].seconds;
    }
  }
  // One slow step should not flatten the rest.
  std::ranges::sort(totals);
  const double top = std::max(1.25 * totals[totals.size() * 95 / 100], 1e-9);

  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{ImGui::GetContentRegionAvail().x, 5 * ImGui::GetFontSize()};
  const float bar = size.x / Sandbox::remembered_steps;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, IM_COL32(0, 0, 0, 90));
  float left = corner.x + size.x - bar * static_cast<float>(history.size());
  for (const std::vector<PhaseTime>& step : history) {
    float bottom = corner.y + size.y;
    for (std::size_t phase = 0; phase < step.size(); ++phase) {
      const float above = std::max(corner.y, bottom - static_cast<float>(step[phase].seconds / top) * size.y);
      list.AddRectFilled({left, above}, {left + bar, bottom}, phase_colour(phase));
      bottom = above;
    }
    left += bar;
  }
  list.AddText({corner.x + 3, corner.y}, IM_COL32_WHITE, (rounded_text(top * 1000, 2) + " ms").c_str());
  ImGui::Dummy(size);

  const int decimals = top < 0.005 ? 3 : top < 0.5 ? 2 : 0;
  for (std::size_t phase = 0; phase < means.size(); ++phase) {
    if (phase % 2 == 1) ImGui::SameLine(ImGui::GetWindowWidth() / 2 + 4);
    ImGui::TextColored(ImColor(phase_colour(phase)), "%-12s%6.*f", std::string(history.back()[phase].name).c_str(),
                       decimals, means[phase] * 1000);
  }
  ImGui::Text("%.*f ms a step", decimals, std::accumulate(means.begin(), means.end(), 0.0) * 1000);
}

void status(const Viewer& viewer) {
  const OpenScene& scene = viewer.sandbox.scene();
  const StepProfile profile = viewer.sandbox.world().profile();
  ImGui::Text("step %s at %.4g s", count_text(scene.steps_done).c_str(), scene.time);
  ImGui::Text("%s bodies, %s awake", count_text(viewer.sandbox.world().body_count()).c_str(),
              count_text(profile.awake_bodies).c_str());
  ImGui::Text("%s contacts", count_text(profile.contacts).c_str());
  for (int level = 1; level <= deepest_level; ++level) {
    if (const std::size_t bodies = profile.bodies_by_level[level]; bodies != 0)
      ImGui::Text("%s at level %d", counted(bodies, "body", "bodies").c_str(), level);
  }
  if (profile.islands_held_back != 0)
    ImGui::Text("%s held back", counted(profile.islands_held_back, "island", "islands").c_str());
  if (viewer.message.empty()) return;
  ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 200, 90, 255));
  ImGui::TextWrapped("%s", viewer.message.c_str());
  ImGui::PopStyleColor();
}

}  // namespace

Panel::Panel(Window& window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowBorderSize = 0;
  style.FrameRounding = style.GrabRounding = 3;
  style.Colors[ImGuiCol_WindowBg] = {0.10F, 0.12F, 0.15F, 0.93F};

  // Where the window's units are pixels, a dense screen needs larger letters.
  float density = 1;
  glfwGetWindowContentScale(window.handle(), &density, nullptr);
  int width = 0;
  glfwGetWindowSize(window.handle(), &width, nullptr);
  const float scale =
      std::max(1.0F, std::round(density * static_cast<float>(width) / static_cast<float>(window.pixels().width)));
  style.ScaleAllSizes(scale);
  ImFontConfig font;
  font.SizePixels = 13 * scale;
  ImGui::GetIO().Fonts->AddFontDefault(&font);

  ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Panel::~Panel() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Panel::update(Viewer& viewer) {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  if (!window_.is_visible()) {
    io.DisplaySize = {static_cast<float>(viewer.size.width), static_cast<float>(viewer.size.height)};
    io.DisplayFramebufferScale = {1, 1};
  }
  ImGui::NewFrame();
  corner_ = {};
  if (viewer.look.panel) {
    const float width = 23 * ImGui::GetFontSize();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, io.DisplaySize.y});
    ImGui::Begin("Scree", nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PushItemWidth(0.66F * width);
    scene_controls(viewer);
    if (section("Simulation")) settings(viewer);
    if (section("Look")) looks(viewer);
    if (section("Drop and throw")) toys(viewer);
    if (section("Time by phase")) phase_plot(viewer.sandbox.history());
    if (section("Keys", false)) ImGui::TextUnformatted(key_list);
    status(viewer);
    ImGui::PopItemWidth();
    corner_ = {ImGui::GetWindowWidth(), ImGui::GetWindowHeight()};
    ImGui::End();
  }
  has_open_list_ = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  ImGui::Render();
}

void Panel::draw() const { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

// ImGui's own answer is for where the cursor was in the last frame.
bool Panel::takes(Cursor cursor) const { return has_open_list_ || (cursor.x < corner_.x && cursor.y < corner_.y); }

bool Panel::takes_keys() const { return ImGui::GetIO().WantTextInput; }

}  // namespace scree::tools::view
