writer_sources = files(
  'buffer.c',
  'calls.c',
  'decode.c',
  'demangler.c',
  'digits.c',
  'dispatch.c',
  'drain.c',
  'event.c',
  'file.c',
  'format.c',
  'json.c',
  'log.c',
  'names.c',
  'protobuf.c',
  'ranges.c',
  'region.c',
  'runtime_calls.c',
  'stacks.c',
  'symbols.c',
  'trace.c',
  'tracks.c',
  'window.c',
  'work.c',
  'writer.c',
)

writer_lib = static_library('writer', writer_sources, dependencies: common_dep, pic: true)
writer_dep = declare_dependency(link_with: writer_lib, dependencies: common_dep)
