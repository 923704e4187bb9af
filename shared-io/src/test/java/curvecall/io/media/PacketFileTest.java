package curvecall.io.media;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketFileTest {
  @TempDir Path folder;

  private static List<Burst> read(Path file, byte[] content) throws IOException {
    List<Burst> bursts = new ArrayList<>();
    try (PacketFile packets = new PacketFile("audio", Files.write(file, content))) {
      for (Burst burst = packets.next(); burst != null; burst = packets.next()) {
        bursts.add(burst);
      }
    }
    return bursts;
  }

  private String refusal(byte[] content) {
    String message =
        assertThrows(IOException.class, () -> read(folder.resolve("p"), content)).getMessage();
    assertTrue(message.startsWith("the packet file of audio is damaged: "), message);
    return message;
  }

  @Test
  void recordsWithOneDueTimeAreABurstAndMaySharePayloads() throws IOException {
    ByteBuf file = Unpooled.buffer().writeLong(3);
    int start = 8 + 3 * 31;
    file.writeLong(0).writeLong(5).writeByte(0).writeLong(start).writeInt(2).writeShort(0xff00);
    file.writeLong(0).writeLong(5).writeByte(1).writeLong(start + 2).writeInt(1).writeShort(0xff00);
    file.writeLong(7)
        .writeLong(-4)
        .writeByte(0)
        .writeLong(start + 1)
        .writeInt(2)
        .writeShort(0xff00);
    List<Burst> bursts =
        read(folder.resolve("p"), ByteBufUtil.getBytes(file.writeMedium(0x0a0b0c)));
    assertEquals(
        List.of("0: 5 false 0a0b, 5 true 0c", "7: -4 false 0b0c"),
        bursts.stream().map(PacketFileTest::describe).toList());
  }

  private static String describe(Burst burst) {
    return burst.packets().stream()
        .map(p -> p.tick() + " " + p.marker() + " " + HexFormat.of().formatHex(p.payload()))
        .collect(Collectors.joining(", ", burst.dueNs() + ": ", ""));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 128, empty or cut short",
    "6, 1, empty or cut short",
    "7, 0, empty or cut short",
    "8, 128, due times",
    "9, 1, due times",
    "70, 127, due times",
    "24, 2, packet 1 has an impossible marker",
    "25, 127, packet 1 lies outside",
    "32, 0, packet 1 lies outside",
    "33, 128, packet 1 has an impossible marker or length",
    "37, 200, packet 1 has an impossible type",
    "38, 10, packet 1 has an impossible type",
    "66, 9, packet 2 lies outside"
  })
  void damageIsNamed(int position, int value, String words) {
    byte[] content = PacketFiles.encode(PacketFiles.sound(3));
    content[position] = (byte) value;
    assertTrue(refusal(content).contains(words));
  }

  @Test
  void aFileCutAnywhereIsRefused() {
    byte[] whole = PacketFiles.encode(PacketFiles.sound(2));
    for (int length = 0; length < whole.length; length++) {
      assertTrue(refusal(Arrays.copyOf(whole, length)).matches(".*(cut short|outside).*"));
    }
  }

  @Test
  void aSmallFileCannotFillTheHeapWithOneBurst() {
    ByteBuf file = Unpooled.buffer().writeLong(1000);
    for (int i = 0; i < 1000; i++) {
      file.writeZero(17).writeLong(8 + 31 * 1000).writeInt(60_000).writeShort(0xff00);
    }
    assertTrue(refusal(ByteBufUtil.getBytes(file.writeZero(60_000))).contains("due at once"));
  }

  @Property(seed = "1", tries = 300)
  void anyAlteredRecordIsPlayedInOrderOrRefused(
      @ForAll @IntRange(max = 8 + 3 * 31 - 1) int position, @ForAll byte value) throws IOException {
    byte[] content = PacketFiles.encode(PacketFiles.sound(3));
    content[position] = value;
    Path file = Files.createTempFile("packets", null);
    try {
      List<Long> due = read(file, content).stream().map(Burst::dueNs).toList();
      assertEquals(due.stream().filter(ns -> ns >= 0).sorted().toList(), due);
    } catch (IOException e) {
      assertTrue(e.getMessage().contains("is damaged"), e.getMessage());
    } finally {
      Files.delete(file);
    }
  }
}
