// The extension module scree._native. It copies arguments in, lets go of the GIL, locks the world, and copies results
// out. It uses the buffer protocol and no part of NumPy's own interface, so one build serves every NumPy.
#include <pybind11/pybind11.h>

#include <chrono>
#include <mutex>
#include <set>
#include <sstream>
#include <system_error>

#include "native/columns.hpp"
#include "native/pending_contacts.hpp"
#include "native/without_gil.hpp"
#include "run/open_scene.hpp"
#include "run/snapshot_file.hpp"
#include "scree/checkpoint.hpp"
#include "scree/snapshot.hpp"

namespace py = pybind11;

namespace scree::python {
namespace {

Arguments copy_in(std::size_t rows, const py::dict& columns) {
  Arguments in{rows};
  for (const auto& [name, column] : columns) {
    Py_buffer view;
    if (PyObject_GetBuffer(column.ptr(), &view, PyBUF_SIMPLE) != 0) throw py::error_already_set();
    const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
    in.columns[name.cast<std::string>()].assign(static_cast<const char*>(view.buf), static_cast<std::size_t>(view.len));
  }
  return in;
}

py::list copy_out(const Results& out) {
  py::list columns;
  for (const auto& [name, kind, bytes] : out.columns) {
    columns.append(py::make_tuple(name, kind, py::bytearray(bytes.data(), bytes.size())));
  }
  return columns;
}

std::filesystem::path path_of(const std::string& bytes) { return std::u8string(bytes.begin(), bytes.end()); }

thread_local bool is_in_hook = false;

void check_outside_hook() {
  if (is_in_hook) throw Error("contact_hook: must not call a world", ErrorCode::Unsuitable);
}

/// `caller` is None, or a weak reference to a `HookCaller`. Python keeps the strong one, and so can collect a world
/// that its hook refers to.
ContactHook hook_of(const py::object& caller) {
  if (caller.is_none()) return {};
  const std::shared_ptr<py::object> reference(new py::object(caller), [](py::object* object) {
    const py::gil_scoped_acquire gil;
    delete object;
  });
  return [reference](std::span<PendingContact> contacts) {
    const Results offered = contact_columns(contacts);
    const py::gil_scoped_acquire gil;
    const std::unique_ptr<bool, void (*)(bool*)> mark(&(is_in_hook = true), [](bool* flag) { *flag = false; });
    take_answers(copy_in(contacts.size(), (*reference)()(copy_out(offered))), contacts);
  };
}

/// A world, with the scene that it came from if there is one. Threads take turns at it.
class Engine {
 public:
  explicit Engine(tools::OpenScene scene) : scene_(std::move(scene)) {}

  /// The lock is only ever held without the GIL, so the two cannot deadlock.
  void use(const std::function<void(World& world)>& work) {
    check_outside_hook();
    without_gil([&] {
      const std::unique_lock turn = take_turn();
      work(scene_.made.world);
    });
  }

  /// As `use`, for many worlds. They are locked in the order of their addresses, so two such calls cannot deadlock.
  static void use_all(const std::vector<Engine*>& engines, const std::function<void(std::span<World* const>)>& work) {
    check_outside_hook();
    without_gil([&] {
      std::vector<std::unique_lock<std::mutex>> turns;
      for (Engine* engine : std::set(engines.begin(), engines.end())) turns.push_back(engine->take_turn());
      std::vector<World*> worlds(engines.size());
      std::ranges::transform(engines, worlds.begin(), [](Engine* engine) { return &engine->scene_.made.world; });
      work(worlds);
    });
  }

  /// Within `use`: bodies may come or go without the scene's knowing.
  void note_edit() { edited_ = true; }

  /// As `use`, once the scene knows of those bodies.
  void use_scene(const std::function<void(tools::OpenScene& scene)>& work) {
    use([&](World&) {
      if (edited_) scene_.made.catch_up();
      edited_ = false;
      work(scene_);
    });
  }

 private:
  /// The next in line holds the queue, so a thread that steps in a loop cannot keep the world from it.
  std::unique_lock<std::mutex> take_turn() {
    const std::lock_guard queue(queue_);
    return std::unique_lock(turn_);
  }

  tools::OpenScene scene_;
  bool edited_ = false;
  std::mutex queue_;
  std::mutex turn_;
};

using tools::OpenScene;
using EnginePointer = std::unique_ptr<Engine>;

EnginePointer engine_of(World world) {
  return std::make_unique<Engine>(OpenScene{.made = tools::SceneWorld(std::move(world))});
}

EnginePointer make_world(const py::dict& settings) { return engine_of(World(read_settings(copy_in(1, settings)))); }

EnginePointer load_scene(const std::string& path, const py::dict& execution) {
  const WorldSettings settings = read_settings(copy_in(1, execution));
  EnginePointer engine;
  without_gil([&] {
    OpenScene scene = tools::open_scene(path_of(path), {.threads = settings.threads, .isa = settings.isa});
    if (scene.hit_speed && !scene.is_snapshot) set_reports(scene.made.world, {.hit_speed = scene.hit_speed});
    engine = std::make_unique<Engine>(std::move(scene));
  });
  return engine;
}

/// `source` is a path, or the checkpoint itself.
py::tuple resume(const std::string& source, bool is_path, const py::dict& execution, const py::object& hook) {
  const WorldSettings settings = read_settings(copy_in(1, execution));
  const ResumeOptions options{.threads = settings.threads, .isa = settings.isa, .contact_hook = hook_of(hook)};
  EnginePointer engine;
  std::string attachment;
  Results characters;
  without_gil([&] {
    std::istringstream stream(source);
    Checkpoint saved = is_path ? load_checkpoint(path_of(source), options) : read_checkpoint(stream, options);
    engine = engine_of(std::move(saved.world));
    attachment = std::move(saved.attachment);
    write_characters(saved.characters, characters);
  });
  return py::make_tuple(std::move(engine), py::bytes(attachment), copy_out(characters));
}

EnginePointer resume_scene(const std::string& bytes, const py::dict& execution, const py::object& hook) {
  const ResumeOptions options{.threads = read_settings(copy_in(1, execution)).threads, .contact_hook = hook_of(hook)};
  EnginePointer engine;
  without_gil([&] {
    std::istringstream stream(bytes);
    Checkpoint saved = read_checkpoint(stream, options);
    engine = std::make_unique<Engine>(tools::resume_run(std::move(saved.world), saved.attachment));
  });
  return engine;
}

py::list call(Engine& engine, std::string_view name, std::size_t rows, const py::dict& columns) {
  static const CallsOn<OpenScene> on_scene = scene_calls();
  static const Calls on_world = [] {
    Calls all;
    for (const auto part : {shape_calls, body_calls, character_calls, equipment_calls, joint_calls, periodic_calls,
                            query_calls, world_calls})
      all.merge(part());
    return all;
  }();
  const Arguments in = copy_in(rows, columns);
  Results out;
  if (name.starts_with("scene.")) {
    engine.use_scene([&](OpenScene& scene) { on_scene.at(name)(scene, in, out); });
  } else {
    engine.use([&](World& world) {
      if (name == "add_body" || name == "remove_body" || name == "attach_body" || name == "detach_body")
        engine.note_edit();
      on_world.at(name)(world, in, out);
    });
  }
  return copy_out(out);
}

/// Returns early, with the number of steps taken, so that Python can answer a signal and other threads get a turn.
/// Coming back after every step would be slow beside a busy thread, which keeps the GIL for 5 ms at a time.
std::int64_t step_a_while(std::int64_t most, const std::function<void()>& step) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(50);
  std::int64_t taken = 0;
  for (; taken < most && (taken == 0 || Clock::now() < end); ++taken) step();
  return taken;
}

std::int64_t step_world(Engine& engine, std::int64_t most, float dt, int substeps) {
  std::int64_t taken = 0;
  engine.use([&](World& world) { taken = step_a_while(most, [&] { world.step(dt, substeps); }); });
  return taken;
}

/// After a step in which some worlds fail, it lists their places in `failed` and throws the first one's exception.
std::int64_t step_many(const py::list& list, std::int64_t most, float dt, int substeps, int threads, py::list& failed) {
  std::vector<Engine*> engines;
  for (const py::handle engine : list) engines.push_back(&engine.cast<Engine&>());
  std::vector<std::exception_ptr> failures(engines.size());
  std::int64_t taken = 0;
  try {
    Engine::use_all(engines, [&](std::span<World* const> worlds) {
      taken = step_a_while(most, [&] {
        step_worlds(worlds, dt, {substeps, threads}, failures);
        for (const std::exception_ptr& failure : failures) {
          if (failure) std::rethrow_exception(failure);
        }
      });
    });
  } catch (const std::exception&) {
    for (std::size_t i = 0; i < failures.size(); ++i) {
      if (failures[i]) failed.append(i);
    }
    throw;
  }
  return taken;
}

std::int64_t step_scene(Engine& engine, std::int64_t most) {
  std::int64_t taken = 0;
  engine.use_scene([&](OpenScene& scene) { taken = step_a_while(most, [&] { scene.step(); }); });
  return taken;
}

void set_hook(Engine& engine, const py::object& caller) {
  const ContactHook hook = hook_of(caller);
  engine.use([&](World& world) { set_contact_hook(world, hook); });
}

Snapshot snapshot(Engine& engine) {
  Snapshot saved;
  engine.use([&](World& world) { saved.save(world); });
  return saved;
}

void restore(Engine& engine, const Snapshot& saved) {
  engine.use([&](World& world) {
    engine.note_edit();
    saved.restore(world);
  });
}

void save(Engine& engine, const std::string& path, const std::string& attachment, std::size_t rows,
          const py::dict& columns) {
  const std::vector<Character> characters = read_characters(copy_in(rows, columns));
  engine.use([&](World& world) { save_checkpoint(path_of(path), world, {characters, attachment}); });
}

void save_scene(Engine& engine, const std::string& path) {
  engine.use_scene([&](OpenScene& scene) { tools::save_scene(path_of(path), scene); });
}

py::bytes to_bytes(Engine& engine) {
  std::ostringstream stream;
  engine.use([&](World& world) { write_checkpoint(stream, world); });
  return {std::move(stream).str()};
}

py::bytes scene_to_bytes(Engine& engine) {
  std::ostringstream stream;
  engine.use_scene([&](OpenScene& scene) {
    write_checkpoint(stream, scene.made.world, {.attachment = tools::record_of_run(scene)});
  });
  return {std::move(stream).str()};
}

/// A message may quote a damaged file, or a path that is not UTF-8.
py::object text_of(const std::exception& error) { return py::bytes(error.what()).attr("decode")("utf-8", "replace"); }

void translate(std::exception_ptr failure) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const Error& error) {
    const py::module_ errors = py::module_::import("scree._errors");
    const py::object raised = errors.attr("from_engine")(text_of(error), static_cast<int>(error.code()));
    PyErr_SetObject(errors.attr("Error").ptr(), raised.ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    py::make_tuple(error.code().default_error_condition().value(), text_of(error)).ptr());
  }
}

py::list default_character() {
  Results out;
  write_characters(std::vector<Character>(1), out);
  return copy_out(out);
}

/// The kind of each declared field, by its name. A later field takes the place of an earlier one of the same name.
py::dict declared_kinds() {
  py::dict kinds;
  auto add = [&]<class T>(std::string_view name, T& value) {
    kinds[py::str(name)] = kind_of<typename decltype(std::optional(value))::value_type>();
  };
  std::tuple<JointPoseDrive, JointServo, JointMotor, JointSpring, JointDefinition, SplitImpulse, WorldSettings,
             BodyDefinition>
      records;
  std::apply([&](auto&... record) { (declared_fields(record, add), ...); }, records);
  return kinds;
}

}  // namespace
}  // namespace scree::python

PYBIND11_MODULE(_native, native) {
  using namespace scree::python;
  py::register_local_exception_translator(translate);
  guard_forks();
  native.attr("version") = SCREE_VERSION;
  const py::class_<scree::Snapshot> snapshots(native, "Snapshot");
  py::class_<Engine>(native, "Engine")
      .def("call", call)
      .def("step_world", step_world)
      .def("step_scene", step_scene)
      .def("set_contact_hook", set_hook)
      .def("snapshot", snapshot)
      .def("restore", restore)
      .def("save", save)
      .def("save_scene", save_scene)
      .def("to_bytes", to_bytes)
      .def("scene_to_bytes", scene_to_bytes);
  native.def("make_world", make_world)
      .def("declared_kinds", declared_kinds)
      .def("default_character", default_character)
      .def("step_worlds", step_many)
      .def("load_scene", load_scene)
      .def("resume", resume)
      .def("resume_scene", resume_scene);
}
