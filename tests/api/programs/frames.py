"""Usage: frames.py CASE [COUNT]. Calls Level Zero through ctypes, which lets go of the interpreter's lock.

The size of each allocation is its number. Its stack, as Python itself sees it, goes into the file `expected`.
"""

import asyncio
import contextlib
import ctypes
import itertools
import json
import os
import sys
import threading
import time
import traceback

ze = ctypes.CDLL("libze_loader.so.1")
context, address = ctypes.c_void_p(), ctypes.c_void_p()
host_desc = (ctypes.c_uint64 * 3)(0x16)
numbers = itertools.count(1)


def start():
    driver = ctypes.c_void_p()
    assert not ze.zeInit(0)
    assert not ze.zeDriverGet(ctypes.byref(ctypes.c_uint32(1)), ctypes.byref(driver))
    assert not ze.zeContextCreate(driver, (ctypes.c_uint64 * 3)(0xD), ctypes.byref(context))


def note(number):
    frames = [f"{f.name} ({os.path.basename(f.filename)}:{f.lineno})" for f in traceback.extract_stack()]
    with open("expected", "a") as file:
        print(json.dumps([number, frames[-2::-1]]), file=file)
    return ctypes.c_size_t(number)


def allocate():
    assert not ze.zeMemAllocHost(context, host_desc, note(next(numbers)), 64, ctypes.byref(ctypes.c_void_p()))


def nest(depth, action=allocate):
    return nest(depth - 1, action) if depth else action()


def generator():
    allocate()
    yield
    allocate()


async def coroutine():
    await asyncio.sleep(0)
    allocate()


class Made:
    def __init__(self):
        allocate()


def größe_大_𠀀():
    allocate()


def kinds():
    list(generator())
    asyncio.run(coroutine())
    for _ in range(40):  # often enough for the interpreter to specialise the call
        Made()
    größe_大_𠀀()
    sorted([1], key=lambda _: nest(3))
    for blank_lines in range(20):  # each is likely to get the address of the one before
        exec("pass\n" + "\n" * blank_lines + "allocate()")
    threads = [threading.Thread(target=nest, args=[depth]) for depth in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def in_library():
    with contextlib.ExitStack() as stack:
        stack.callback(ze.zeMemAllocHost, context, host_desc, ctypes.c_size_t(1), 64, ctypes.byref(address))


def through_native_code():
    compare = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: allocate() or 0)
    ctypes.CDLL("libc.so.6").qsort((ctypes.c_char * 2)(), 2, 1, compare)


def deep():
    nest(200)


def forked():
    global numbers
    if not os.fork():
        numbers = itertools.count(100)
        start()
        nest(2)
        sys.exit()
    os.wait()
    allocate()


def cost():
    """Prints the nanoseconds of one refused allocation from 30 frames deep."""

    def repeat():
        began = time.thread_time_ns()
        for _ in range(int(sys.argv[2])):
            ze.zeMemAllocHost(context, host_desc, None, None, ctypes.byref(address))
        print((time.thread_time_ns() - began) / int(sys.argv[2]))

    nest(26, repeat)


start()
globals()[sys.argv[1]]()
