harness_deps = [collector_dep, check, jansson, dependency('threads'), cc.find_library('m')]
harness = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: harness_deps),
  dependencies: harness_deps,
)

# Each suite is test_NAME.c and the further sources listed for it.
unit_suites = {
  'capture': [],
  'clock_map': [],
  'device_clock': [],
  'devices': files('fake_machine.c'),
  'digits': [],
  'fold': [],
  'handle_map': [],
  'harvest': [],
  'json': [],
  'locks': [],
  'message': [],
  'output_path': [],
  'overlaps': [],
  'pace': [],
  'pageable': [],
  'patterns': [],
  'placement': [],
  'quantity': [],
  'rank': [],
  'reading': [],
  'repeats': [],
  'settings': [],
  'unwind': [],
}
foreach name, sources : unit_suites
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), sources, dependencies: harness), suite: 'unit')
endforeach
