package curvecall.io.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Does a call's file writing, off the timed threads. */
public final class DiskWriter implements Closeable {
  private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
  private final List<Log> logs = new CopyOnWriteArrayList<>();
  private final SharedWorkers<Loop> loops;
  private final Loop loop;
  private volatile IOException failure;

  public interface Job {
    void run() throws IOException;
  }

  /**
   * A thread that serves writers in turn. It wakes by itself, so handing it work costs no system
   * call, and little is lost if the process is killed.
   */
  public static final class Loop implements Closeable {
    /** A prime number of milliseconds, so that writes do not keep coinciding with packets. */
    private static final long PERIOD_NS = 97_000_000;

    // With many calls, each gets fewer and larger writes, and no waking holds a core for long.
    private static final long LONGEST_ROUND_NS = 5 * PERIOD_NS;
    private static final int WRITERS_AT_A_WAKING = 8;

    private final Queue<DiskWriter> writers = new ArrayDeque<>();
    private final Clock clock;
    private final Thread thread;
    private volatile boolean closed;

    public Loop(Clock clock) {
      this.clock = clock;
      this.thread = clock.start("disk", this::run);
    }

    private void run() {
      while (!closed) {
        int wakings = 1 + count() / WRITERS_AT_A_WAKING;
        clock.park(Math.min(PERIOD_NS, LONGEST_ROUND_NS / wakings));
        for (int i = 0; i < Math.min(count(), WRITERS_AT_A_WAKING); i++) {
          DiskWriter writer = next();
          if (writer != null) {
            writer.runJobs();
          }
        }
      }
    }

    private synchronized int count() {
      return writers.size();
    }

    private synchronized DiskWriter next() {
      DiskWriter writer = writers.poll();
      if (writer != null) {
        writers.add(writer);
      }
      return writer;
    }

    private synchronized void add(DiskWriter writer) {
      writers.add(writer);
    }

    private synchronized void remove(DiskWriter writer) {
      writers.remove(writer);
    }

    @Override
    public void close() throws IOException {
      closed = true;
      clock.unpark(thread);
      clock.join(thread);
    }
  }

  /** A CSV file whose rows are whole numbers, and perhaps a last word. */
  public final class Log {
    private final OutputStream file;
    private final StringBuilder unwritten = new StringBuilder();

    private Log(OutputStream file, String header) {
      this.file = file;
      unwritten.append(header).append('\n');
    }

    public void row(long... numbers) {
      rowEndingIn(null, numbers);
    }

    public void rowEndingIn(String word, long... numbers) {
      submit(
          () -> {
            for (long number : numbers) {
              unwritten.append(number).append(',');
            }
            if (word == null) {
              unwritten.setLength(unwritten.length() - 1);
            } else {
              unwritten.append(word);
            }
            unwritten.append('\n');
          });
    }

    private void flush() throws IOException {
      file.write(unwritten.toString().getBytes(UTF_8));
      unwritten.setLength(0);
    }
  }

  public DiskWriter(SharedWorkers<Loop> loops) {
    this.loops = loops;
    this.loop = loops.take();
    loop.add(this);
  }

  public Log openLog(Path file, String header) throws IOException {
    Log log = new Log(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW), header);
    logs.add(log);
    return log;
  }

  /** Throws if an earlier job failed, so that a call does not go on unrecorded. */
  public void submit(Job job) {
    if (failure != null) {
      throw new UncheckedIOException(failure);
    }
    jobs.add(job);
  }

  private synchronized void runJobs() {
    if (failure != null) {
      return;
    }
    try {
      for (Job job = jobs.poll(); job != null; job = jobs.poll()) {
        job.run();
      }
      for (Log log : logs) {
        log.flush();
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  /** Finishes the jobs that are waiting. */
  @Override
  public void close() throws IOException {
    loop.remove(this);
    loops.release(loop);
    runJobs();
    if (failure != null) {
      throw failure;
    }
    List<Log> open = List.copyOf(logs);
    synchronized (this) {
      logs.clear(); // the loop may still be about to serve this writer
    }
    for (Log log : open) {
      log.file.close();
    }
  }
}
