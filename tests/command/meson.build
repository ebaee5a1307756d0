failing_loader = shared_module('failing-loader', 'failing_loader.c', dependencies: ze_headers)
guest = executable('guest', 'guest.c', dependencies: [ze_headers, ze_loader])
plugin = shared_module('plugin', 'guest.c', dependencies: [ze_headers, ze_loader])
opener = executable('opener', 'opener.c')

foreach name : ['devices', 'limits', 'main', 'run', 'sanitizers', 'signals', 'unseen']
  test(
    'xputrace_' + name,
    python,
    args: unittest + ('test_' + name),
    env: python_env + {
      'XT_ZE_INCLUDE_DIR': ze_include_dir,
      'XT_FAILING_LOADER': failing_loader.full_path(),
      'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0',
    },
    depends: [xputrace, tracer, sim, demo, failing_loader, guest, opener, plugin],
    suite: 'command',
    timeout: 120,
  )
endforeach
