package curvecall.io.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Does a call's file writing, off the timed threads. It wakes by itself ten times a second, so
 * handing it work costs no system call, and little is lost if the process is killed.
 */
public final class DiskWriter implements Closeable {
  /** A prime number of milliseconds, so that writes do not keep coinciding with packets. */
  private static final long PERIOD_NS = 97_000_000;

  private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
  private final List<Writer> logs = new CopyOnWriteArrayList<>();
  private final Clock clock;
  private final Thread thread;
  private volatile boolean closing;
  private volatile IOException failure;

  public interface Job {
    void run() throws IOException;
  }

  /** A CSV file whose rows are whole numbers, and perhaps a last word. */
  public final class Log {
    private final Writer writer;

    private Log(Writer writer) {
      this.writer = writer;
    }

    public void row(long... numbers) {
      rowEndingIn(null, numbers);
    }

    public void rowEndingIn(String word, long... numbers) {
      submit(
          () -> {
            StringBuilder line = new StringBuilder();
            for (long number : numbers) {
              line.append(line.isEmpty() ? "" : ",").append(number);
            }
            if (word != null) {
              line.append(',').append(word);
            }
            writer.append(line.append('\n'));
          });
    }
  }

  public DiskWriter(Clock clock) {
    this.clock = clock;
    this.thread = clock.start("disk", this::work);
  }

  public Log openLog(Path file, String header) throws IOException {
    Writer writer = Files.newBufferedWriter(file, UTF_8, StandardOpenOption.CREATE_NEW);
    writer.append(header).append('\n');
    logs.add(writer);
    return new Log(writer);
  }

  /** Throws if an earlier job failed, so that a call does not go on unrecorded. */
  public void submit(Job job) {
    if (failure != null) {
      throw new UncheckedIOException(failure);
    }
    jobs.add(job);
  }

  private void work() {
    try {
      boolean last;
      do {
        clock.park(PERIOD_NS);
        last = closing;
        for (Job job = jobs.poll(); job != null; job = jobs.poll()) {
          job.run();
        }
        for (Writer log : logs) {
          log.flush();
        }
      } while (!last);
    } catch (IOException e) {
      failure = e;
    }
  }

  /** Finishes the jobs that are waiting. */
  @Override
  public void close() throws IOException {
    closing = true;
    clock.unpark(thread);
    clock.join(thread);
    if (failure != null) {
      throw failure;
    }
    for (Writer log : logs) {
      log.close();
    }
  }
}
