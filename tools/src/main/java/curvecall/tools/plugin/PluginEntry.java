package curvecall.tools.plugin;

import curvecall.crypto.BadInputException;
import curvecall.crypto.plugin.Plugin;
import java.util.List;

/** A library as the runner reads it. Its curves are checked later, each when it is wanted. */
public record PluginEntry(
    String name, boolean isCipher, boolean encrypts, boolean authenticates, List<String> curves) {
  public static PluginEntry checked(Plugin plugin) throws BadInputException {
    CipherCheck.Findings found =
        plugin.isCipher() ? new CipherCheck(plugin).run() : new CipherCheck.Findings(false, false);
    return new PluginEntry(
        plugin.name(), plugin.isCipher(), found.encrypts(), found.authenticates(), plugin.curves());
  }
}
