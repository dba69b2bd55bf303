// Snapshots and checkpoints.
#include <istream>
#include <ostream>
#include <streambuf>

#include "api/c/characters.hpp"
#include "api/c/worlds.hpp"
#include "scree/checkpoint.hpp"
#include "scree/snapshot.hpp"

using namespace scree;
using namespace scree::c;

struct scree_snapshot {
  scree_snapshot(HostMemory::Holder held, std::pmr::memory_resource* chosen, const World& world)
      : memory(std::move(held)), resource(chosen), snapshot(world) {}

  HostMemory::Holder memory;
  std::pmr::memory_resource* resource;
  Snapshot snapshot;
};

namespace {

class WriterBuffer final : public std::streambuf {
 public:
  WriterBuffer(scree_writer write, void* context) : write_(write), context_(context) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    return count == 0 || write_(context_, bytes, static_cast<std::size_t>(count)) ? count : 0;
  }

  int_type overflow(int_type byte) override {
    if (byte == traits_type::eof()) return traits_type::not_eof(byte);
    const char value = traits_type::to_char_type(byte);
    return xsputn(&value, 1) == 1 ? byte : traits_type::eof();
  }

  scree_writer write_;
  void* context_;
};

class BytesBuffer final : public std::streambuf {
 public:
  explicit BytesBuffer(std::span<const char> bytes) {
    char* const first = const_cast<char*>(bytes.data());  // A stream buffer does not write to its get area.
    setg(first, first, first + bytes.size());
  }
};

std::filesystem::path path_of(const char* utf8) {
  const std::string_view text = &required("path", utf8);
  return std::u8string(text.begin(), text.end());
}

template <class Save>
scree_status save_with(const scree_world* world, const scree_checkpoint_extras* given, const Save& save) {
  return with_world(world, [&](const World& w) {
    const scree_checkpoint_extras extras = read_or_default(given, {});
    const std::vector<Character> characters = read_characters(w, extras.characters, extras.character_count);
    const std::span bytes = array_of("attachment", static_cast<const char*>(extras.attachment), extras.attachment_size);
    save(w, CheckpointExtras{characters, {bytes.data(), bytes.size()}});
  });
}

ResumeOptions options_of(scree_world& handle, const scree_resume_options& given) {
  ResumeOptions options{.threads = given.threads,
                        .isa = isa_of(given.isa),
                        .memory = handle.resource,
                        .executor = handle.executor.if_given(),
                        .field = field_of(given.field),
                        .contact_hook = hook_of(given.contact_hook)};
  if (given.custom_shape == nullptr) return options;
  options.custom_shape = [&given](ShapeId shape) {
    scree_custom_convex convex{};
    if (!given.custom_shape(given.context, to_c(shape), &convex))
      throw CallbackFailure{"custom_shape: it returned false"};
    return convex_of(convex);
  };
  return options;
}

template <class Load>
scree_status load_with(const scree_resume_options* options, scree_world** world, const Load& load) {
  return make_world(options, {}, world, [&](scree_world& handle, const scree_resume_options& given) {
    Checkpoint checkpoint = load(options_of(handle, given));
    handle.world.emplace(std::move(checkpoint.world));
    for (const Character& character : checkpoint.characters)
      handle.saved_characters.push_back(plain_character(character));
    handle.saved_attachment = checkpoint.attachment;
  });
}

}  // namespace

scree_status scree_create_snapshot(const scree_world* world, scree_snapshot** snapshot) {
  return guarded([&] {
    required("snapshot", snapshot) = nullptr;
    required("world", world);
    *snapshot = create<scree_snapshot>(world->memory, *world->world);
  });
}

scree_status scree_save_snapshot(const scree_world* world, scree_snapshot* snapshot) {
  return with_world(world, [&](const World& w) { required("snapshot", snapshot).snapshot.save(w); });
}

scree_status scree_restore_snapshot(scree_world* world, const scree_snapshot* snapshot) {
  return with_world(world, [&](World& w) {
    required("snapshot", snapshot).snapshot.restore(w);
    world->character_contacts.clear();
  });
}

void scree_destroy_snapshot(scree_snapshot* snapshot) { destroy(snapshot); }

scree_status scree_checkpoint_extras_init(scree_checkpoint_extras* extras, size_t size) {
  return initialise("extras", extras, size, {});
}

scree_status scree_resume_options_init(scree_resume_options* options, size_t size) {
  return initialise("options", options, size, {});
}

scree_status scree_save_checkpoint(const scree_world* world, const scree_checkpoint_extras* extras, const char* path) {
  return save_with(world, extras,
                   [&](const World& w, const CheckpointExtras& beside) { save_checkpoint(path_of(path), w, beside); });
}

scree_status scree_write_checkpoint(const scree_world* world, const scree_checkpoint_extras* extras, scree_writer write,
                                    void* context) {
  return save_with(world, extras, [&](const World& w, const CheckpointExtras& beside) {
    WriterBuffer buffer(required("write", write), context);
    std::ostream stream(&buffer);
    write_checkpoint(stream, w, beside);
  });
}

scree_status scree_load_checkpoint(const char* path, const scree_resume_options* options, scree_world** world) {
  return load_with(options, world, [&](const ResumeOptions& chosen) { return load_checkpoint(path_of(path), chosen); });
}

scree_status scree_read_checkpoint(const void* bytes, size_t size, const scree_resume_options* options,
                                   scree_world** world) {
  return load_with(options, world, [&](const ResumeOptions& chosen) {
    BytesBuffer buffer(array_of("bytes", static_cast<const char*>(bytes), size));
    std::istream stream(&buffer);
    return read_checkpoint(stream, chosen);
  });
}

scree_status scree_get_saved_characters(const scree_world* world, scree_character* characters, size_t size,
                                        size_t capacity, size_t* count) {
  return guarded([&] {
    Results("characters", characters, size, capacity)
        .list(required("world", world).saved_characters, std::identity{}, count);
  });
}

scree_status scree_get_saved_attachment(const scree_world* world, void* bytes, size_t capacity, size_t* count) {
  return guarded([&] {
    const std::pmr::string& attachment = required("world", world).saved_attachment;
    const std::span room = array_of("bytes", static_cast<char*>(bytes), capacity);
    required("count", count) = attachment.size();
    attachment.copy(room.data(), room.size());
  });
}
