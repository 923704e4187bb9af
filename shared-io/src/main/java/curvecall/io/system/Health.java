package curvecall.io.system;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the JVM spent during a call, and its peak resident memory (null off Linux). */
public record Health(
    int warmupPackets,
    long jitMs,
    long gcMs,
    long gcCount,
    long cpuMs,
    long jitCpuMs,
    Double peakRssMb,
    double pauseMaxMs) {
  /** Enough for the JIT to compile the socket and log code, whatever the cipher's own count. */
  public static final int IO_WARMUP_PACKETS = 2000;

  private static final Path STATUS = Path.of("/proc/self/status");
  private static final List<Path> COMPILER_THREADS = findCompilerThreads();
  private static final int TICK_MS = 10;
  private static final int SETTLE_STEP_MS = 100;
  private static final int SETTLE_STEPS = 30;

  /** The totals since the process started, without the peak memory, which is slow to read. */
  public static Health sample(int warmupPackets) {
    List<GarbageCollectorMXBean> collectors = ManagementFactory.getGarbageCollectorMXBeans();
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean(); // null under -Xint
    return new Health(
        warmupPackets,
        compiler == null ? 0 : compiler.getTotalCompilationTime(),
        collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum(),
        collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(),
        processCpuMs(),
        compilerCpuMs(),
        null,
        0);
  }

  /** What was spent since this sample. Pauses count only while media was on its way. */
  public Health sinceThen(long firstMediaNs, long lastMediaNs) throws IOException {
    Health now = sample(warmupPackets);
    return new Health(
        warmupPackets,
        now.jitMs - jitMs,
        now.gcMs - gcMs,
        now.gcCount - gcCount,
        now.cpuMs - cpuMs,
        now.jitCpuMs - jitCpuMs,
        readPeakRssMb(),
        PauseMeter.longestNs(firstMediaNs, lastMediaNs) / 1e6);
  }

  /** Ends a warm-up: waits until the compiler's threads have gone idle, then empties the heap. */
  public static void settle() throws InterruptedException, IOException {
    sample(0).sinceThen(0, 0); // loads this code, and starts the pause meter
    for (int step = 0; step < SETTLE_STEPS; step++) {
      long before = processCpuMs();
      Thread.sleep(SETTLE_STEP_MS);
      if (processCpuMs() - before <= SETTLE_STEP_MS / 10) {
        break;
      }
    }
    System.gc();
  }

  /** So far, and without the compiler's. */
  public static long workCpuMs() {
    return processCpuMs() - compilerCpuMs();
  }

  /** The runner keeps the JVM from starting more of them later. Only Linux names them. */
  private static List<Path> findCompilerThreads() {
    File[] tasks = new File("/proc/self/task").listFiles();
    return Stream.of(tasks == null ? new File[0] : tasks)
        .map(task -> task.toPath().resolve("stat"))
        .filter(stat -> readStat(stat).contains("CompilerThre"))
        .toList();
  }

  /** By proc(5), user and system time are the 12th and 13th fields after the thread's name. */
  private static long compilerCpuMs() {
    long ticks = 0;
    for (Path thread : COMPILER_THREADS) {
      String stat = readStat(thread);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
      ticks += stat.isEmpty() ? 0 : Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
    }
    return ticks * TICK_MS;
  }

  /** Empty if the thread has ended. */
  private static String readStat(Path stat) {
    try {
      return Files.readString(stat);
    } catch (IOException e) {
      return "";
    }
  }

  private static long processCpuMs() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime()
        / 1_000_000;
  }

  private static Double readPeakRssMb() throws IOException {
    if (!Files.exists(STATUS)) {
      return null;
    }
    return Files.readAllLines(STATUS).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .findFirst()
        .orElse(null);
  }
}
