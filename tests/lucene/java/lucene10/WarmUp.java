package oracle;

import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;

/** Brings the JVM to full speed before anything is timed. */
final class WarmUp {
  private static final long ROUND_MILLIS = 400, QUIET_DIVISOR = 20, TIMEOUT_MILLIS = 8000;

  /** Repeats the work until a round passes in which the compiler had almost nothing to do. */
  static void repeatUntilCompiled(Callable<?> work) throws Exception {
    repeatUntilCompiled(work, ROUND_MILLIS);
  }

  static void repeatUntilCompiled(Callable<?> work, long roundMillis) throws Exception {
    var compiler = ManagementFactory.getCompilationMXBean();
    long start = System.currentTimeMillis(), compiling;
    do {
      long before = compiler.getTotalCompilationTime(),
          end = System.currentTimeMillis() + roundMillis;
      do work.call();
      while (System.currentTimeMillis() < end);
      compiling = compiler.getTotalCompilationTime() - before;
    } while (compiling > roundMillis / QUIET_DIVISOR
        && System.currentTimeMillis() < start + TIMEOUT_MILLIS);
  }
}
