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

/** Splits a PEM file into its labelled blocks. A DER file counts as a single block. */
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

  /** Synonyms of a label become the usual one. Returns nothing if the file is not PEM or DER. */
  public static List<PemObject> blocks(byte[] file) throws IOException, BadInputException {
    String text = new String(file, ISO_8859_1);
    if (text.isBlank()) {
      throw new BadInputException("it is empty");
    }
    if (!text.contains(START)) {
      return Der.label(file).map(label -> new PemObject(label, file)).stream().toList();
    }
    // Ignore the indentation of pasted text, and anything before it, such as a byte order mark.
    String armour =
        text.substring(text.indexOf(START))
            .lines()
            .map(String::strip)
            .collect(Collectors.joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    try (PemReader reader = new PemReader(new StringReader(armour))) {
      for (PemObject block; (block = reader.readPemObject()) != null; ) {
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
