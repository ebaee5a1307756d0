writer_sources = files(
  'buffer.c',
  'calls.c',
  'chunks.c',
  'closing.c',
  'compressor.c',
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
  'metrics.c',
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

zlib_headers = dependency('zlib').partial_dependency(compile_args: true, includes: true)
writer_lib = static_library('writer', writer_sources, dependencies: [common_dep, metrics_headers, zlib_headers], pic: true)
writer_dep = declare_dependency(link_with: writer_lib, dependencies: common_dep)
