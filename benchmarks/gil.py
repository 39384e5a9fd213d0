"""Measurement of the CPU time that a call spends holding the GIL, on Linux."""

import ctypes
import os
import signal
import time
from collections.abc import Callable

import numba

from benchmarks.measure import time_call

SAMPLE_INTERVAL_SECONDS = 0.001


def measure_gil_seconds(function: Callable[[], object]) -> float:
    """Call `function`, and return its CPU time on all threads times the share of samples with the GIL.

    SIGPROF interrupts the thread that is using the CPU. Its handler is native, so it needs no GIL.
    """
    libc = ctypes.CDLL(None)
    check_gil_state = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", libc))
    add_to_counter = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_uint64)(("eventfd_write", libc))
    sample_counter, gil_counter = os.eventfd(1), os.eventfd(1)  # reading a counter of 0 would block

    def record_sample(_signal_number: int) -> None:
        add_to_counter(sample_counter, 1)
        add_to_counter(gil_counter, check_gil_state())

    handler = numba.cfunc("void(intc)")(record_sample)
    libc.signal(signal.SIGPROF, handler.ctypes)
    signal.setitimer(signal.ITIMER_PROF, SAMPLE_INTERVAL_SECONDS, SAMPLE_INTERVAL_SECONDS)
    try:
        cpu_seconds = time_call(function, time.process_time)
        return cpu_seconds * (os.eventfd_read(gil_counter) - 1) / os.eventfd_read(sample_counter)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        os.close(sample_counter)
        os.close(gil_counter)
