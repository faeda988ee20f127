package dev.weir.files;

import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;

import dev.weir.converters.FormatConfig;
import dev.weir.files.scan.FileGlob;
import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.options.Validators;
import dev.weir.reports.source.SourceOptions;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;

/** The options of the files source, checked against each other. */
public final class FilesSourceConfig extends Settings {
  public static final String PATH = "path";
  public static final String MODE = "mode";

  private enum Mode {
    STREAM,
    DRAIN
  }

  private final FormatConfig format;
  private final SourceOptions source;

  public FilesSourceConfig(Map<String, String> options) {
    super(definition(), options);
    format = new FormatConfig(this);
    source = SourceOptions.of(this);
    source.requireAPlaceForBadMessages();
  }

  public static ConfigDef definition() {
    ConfigDef definition =
        new ConfigDef()
            .define(
                PATH,
                Type.STRING,
                NO_DEFAULT_VALUE,
                Validators.parsedBy(FileGlob::new),
                Importance.HIGH,
                "A file, a folder, or a glob such as `data/*.jsonl` or `logs/**.jsonl`. Names that"
                    + " start with `.` or `_` are passed over, unless the glob spells that out.")
            .define(
                MODE,
                Type.STRING,
                "stream",
                Validators.oneOf(Mode.class),
                Importance.HIGH,
                "`stream` watches for new lines and files for ever. `drain` reads what is there.");
    return FormatConfig.define(SourceOptions.define(definition));
  }

  public FormatConfig format() {
    return format;
  }

  SourceOptions source() {
    return source;
  }

  FileGlob files() {
    return new FileGlob(getString(PATH));
  }

  boolean drains() {
    return choice(MODE, Mode.class) == Mode.DRAIN;
  }

  /** A stream may wait for its first file, but a read of nothing is most likely a wrong path. */
  void requireSomethingToDrain() {
    if (drains() && files().list().isEmpty()) {
      throw new OptionException(PATH, "no file matches " + getString(PATH));
    }
  }
}
