package curvecall.crypto.pem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import curvecall.crypto.BadInputException;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.bouncycastle.asn1.ASN1Object;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/** The armour around keys and curves. A DER file counts as one block without it. */
public final class Pem {
  public static final String START = "-----BEGIN";
  public static final String SPKI = "PUBLIC KEY";
  public static final String CERTIFICATE = "CERTIFICATE";
  public static final String REQUEST = "CERTIFICATE REQUEST";
  public static final String PKCS7 = "PKCS7";
  public static final String PKCS8 = "PRIVATE KEY";
  public static final String SEC1 = "EC PRIVATE KEY";
  public static final String PARAMETERS = "EC PARAMETERS";
  public static final String ENCRYPTED = "ENCRYPTED ";

  private static final Map<String, String> OTHER_LABELS =
      Map.of(
          "X509 CERTIFICATE", CERTIFICATE,
          "TRUSTED CERTIFICATE", CERTIFICATE,
          "NEW CERTIFICATE REQUEST", REQUEST,
          "CMS", PKCS7,
          "SM2 PRIVATE KEY", SEC1,
          "SM2 PARAMETERS", PARAMETERS);

  private Pem() {}

  /** Each under its usual label. There are none in a file that is neither PEM nor DER. */
  public static List<PemObject> blocks(byte[] file) throws IOException, BadInputException {
    String text = new String(file, ISO_8859_1);
    if (text.isBlank()) {
      throw new BadInputException("it is empty");
    }
    if (!text.contains(START)) {
      return Der.label(file).map(label -> new PemObject(label, file)).stream().toList();
    }
    // Pasting indents lines and editors prepend a mark; neither is part of the armour.
    String armour =
        text.substring(text.indexOf(START))
            .lines()
            .map(String::strip)
            .collect(Collectors.joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(armour))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        String label = OTHER_LABELS.getOrDefault(block.getType(), block.getType());
        blocks.add(
            new PemObject(
                block.getHeaders().isEmpty() ? label : ENCRYPTED + label, block.getContent()));
      }
    }
    return blocks;
  }

  public static List<PemObject> labelled(List<PemObject> blocks, String... labels) {
    return blocks.stream().filter(block -> List.of(labels).contains(block.getType())).toList();
  }

  public static BadInputException missing(String wanted, List<PemObject> blocks) {
    String found =
        blocks.isEmpty()
            ? "neither DER nor PEM text in UTF-8"
            : blocks.get(blocks.size() - 1).getType();
    return new BadInputException("expected " + wanted + ", found " + found);
  }

  public static String write(String type, ASN1Object content) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content.getEncoded("DER")));
    }
    return text.toString();
  }
}
