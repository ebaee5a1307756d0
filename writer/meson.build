writer_sources = files(
  # The threads' buffers, the thread that empties them, and the file.
  'buffer.c',
  'chunks.c',
  'closing.c',
  'demangler.c',
  'drain.c',
  'file.c',
  'fold.c',
  'log.c',
  'pace.c',
  'region.c',
  'summary.c',
  'symbols.c',
  'trace.c',
  'window.c',
  'writer.c',
  # From a record to events, in no particular format.
  'events/calls.c',
  'events/decode.c',
  'events/dispatch.c',
  'events/metrics.c',
  'events/names.c',
  'events/ranges.c',
  'events/runtime_calls.c',
  'events/stacks.c',
  'events/tracks.c',
  'events/work.c',
  # From an event to bytes.
  'formats/compressor.c',
  'formats/digits.c',
  'formats/event.c',
  'formats/format.c',
  'formats/json.c',
  'formats/protobuf.c',
)

isal = dependency('libisal', version: '>=2.30')
isal_headers = isal.partial_dependency(compile_args: true, includes: true)
writer_lib = static_library('writer', writer_sources, dependencies: [common_dep, metrics_headers, isal_headers], c_args: whole_program_args, pic: true)
writer_dep = declare_dependency(link_with: writer_lib, dependencies: common_dep)
