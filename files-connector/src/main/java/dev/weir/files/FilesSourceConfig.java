package dev.weir.files;

import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;

import dev.weir.connector.ConnectTransformChain;
import dev.weir.connector.ConnectorState;
import dev.weir.connector.DurabilityConfigValidator;
import dev.weir.connector.source.CommonSourceOptions;
import dev.weir.converters.FormatConfig;
import dev.weir.converters.MessageDecoder;
import dev.weir.converters.MultilineFileSplitter;
import dev.weir.files.sink.commit.FileCommitLedgerStore;
import dev.weir.files.source.BucketFileLister;
import dev.weir.files.source.FileLister;
import dev.weir.files.source.FileMessageDecoder;
import dev.weir.files.source.FileReadOptions;
import dev.weir.files.source.FileRotationTracker;
import dev.weir.files.source.LocalFileGlob;
import dev.weir.files.source.SourceFileOffsetLoader;
import dev.weir.objectstore.Glob;
import dev.weir.objectstore.ObjectKeyGlob;
import dev.weir.objectstore.ObjectLocation;
import dev.weir.objectstore.ObjectStore;
import dev.weir.objectstore.ObjectStoreOptions;
import dev.weir.objectstore.StoredObject;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.InvalidOptionException;
import dev.weir.options.TypedConfig;
import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.RowType;
import dev.weir.rowtransforms.RowTransformChain;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** The validated options of the files source. */
public final class FilesSourceConfig extends TypedConfig {
  public static final String PATH = "path";
  public static final String MODE = "mode";

  public static final String MOVED_FROM = "moved.from";
  static final String PATH_COLUMN = "path.column";
  static final String PARTITION_FOLDERS = "partition.folders";
  private static final String SKIP_NAMES = "skip.names";
  static final String SCAN_INTERVAL = "scan.interval";

  private enum FileReadMode {
    STREAM,
    DRAIN
  }

  /** Also the folder in which the files sink keeps its ledger, which holds no rows. */
  private static final Pattern DOT_FILE =
      Pattern.compile("(^|/)(\\.[^/]*$|_SUCCESS$|" + FileCommitLedgerStore.FOLDER + ")");

  private enum SkippedNames {
    HIDDEN,
    DOT_FILES
  }

  private enum PartitionFolderHandling {
    READ,
    ERROR
  }

  private final FormatConfig format;
  private final CommonSourceOptions sourceOptions;
  private final ObjectStoreOptions storeOptions;
  private final Optional<ObjectKeyGlob> bucketGlob;
  private final Predicate<String> isHidden;
  private final RowType pathColumn;
  private final Optional<Pattern> entryStart;
  private final RowTransformChain transforms;

  public FilesSourceConfig(Map<String, String> options) {
    super(definition(), options);
    format = new FormatConfig(this);
    sourceOptions = CommonSourceOptions.of(this);
    storeOptions = new ObjectStoreOptions(this);
    isHidden =
        choice(SKIP_NAMES, SkippedNames.class) == SkippedNames.HIDDEN
            ? Glob::isHidden
            : DOT_FILE.asPredicate();
    bucketGlob = bucketGlob(getString(PATH), isHidden);
    entryStart = MultilineFileSplitter.entryStart(this, format);
    pathColumn =
        new RowType(
            optional(PATH_COLUMN).map(name -> new Column(name, ColumnType.Plain.STRING)).stream()
                .toList());
    Optional<RowType> schema =
        InvalidOptionException.wrap(
            PATH_COLUMN, () -> format.schema().map(declared -> declared.concat(pathColumn)));
    transforms = RowTransformChain.of(this, schema, !format.isUpsert());
    sourceOptions.requireDeadLetterDestination();
    DurabilityConfigValidator.requireNoLoss(options);
  }

  public static ConfigDef definition() {
    return new ConfigDefBuilder()
        .parsed(
            PATH,
            NO_DEFAULT_VALUE,
            path ->
                bucketGlob(path, Glob::isHidden).isPresent()
                    ? path
                    : new LocalFileGlob(ObjectLocation.parse(path).key()))
        .high(
            "A file, a folder, or a glob such as `data/*.jsonl` or"
                + " `s3://bucket/logs/**.jsonl`. Files and folders whose names start with `.` or"
                + " `_` are skipped, unless the glob asks for such names, as `data/_*.jsonl`"
                + " does.")
        .choice(MODE, "stream", FileReadMode.class)
        .high(
            "`stream` keeps watching for new lines and files. `drain` reads only what is there"
                + " now.")
        .nonBlank(PATH_COLUMN, null)
        .medium(
            "The name of a `string` column to add, which holds the path or URL of the row's file.")
        .choice(PARTITION_FOLDERS, "read", PartitionFolderHandling.class)
        .low(
            "For a file whose path has a name such as `day=1`, which adds no column: `read` reads"
                + " it. With `error`, the source does not start if there is such a file.")
        .choice(SKIP_NAMES, "hidden", SkippedNames.class)
        .low(
            "`hidden` skips the files and folders whose names start with `.` or `_`. `dot_files`"
                + " skips only the files whose names start with `.`, `_SUCCESS` files, and the"
                + " files sink's `_weir` folder.")
        .duration(SCAN_INTERVAL, null, "10ms", "1d")
        .low(
            "The pause between two scans for new lines and files. The default is 250ms on disk, and"
                + " 5s in a bucket.")
        .parsed(MOVED_FROM, "", paths -> paths.lines().map(FilesSourceConfig::baseOf).toList())
        .low(
            "Earlier values of `path`, one on each line, from which [files were"
                + " moved](#moved-files). `weir run` and `weir apply` add the paths that they have"
                + " seen.")
        .include(MultilineFileSplitter::define)
        .include(RowTransformChain::define)
        .include(CommonSourceOptions::define)
        .include(ObjectStoreOptions::define)
        .include(FormatConfig::define)
        .build();
  }

  public FormatConfig format() {
    return format;
  }

  /** The schema of the rows, after the path column is added and the transforms are applied. */
  public Optional<RowType> schema() {
    return transforms.schema();
  }

  public FileMessageDecoder messageDecoder() {
    return new FileMessageDecoder(format, pathColumn, transforms);
  }

  CommonSourceOptions sourceOptions() {
    return sourceOptions;
  }

  FileLister createLister(OffsetStorageReader offsetReader, MessageDecoder decoder) {
    FileReadOptions readOptions = new FileReadOptions(isDrainMode(), decoder, entryStart);
    SourceFileOffsetLoader offsets =
        new SourceFileOffsetLoader(
            offsetReader,
            baseOf(getString(PATH)),
            getString(MOVED_FROM).lines().map(FilesSourceConfig::baseOf).toList());
    if (bucketGlob.isEmpty()) {
      return new FileRotationTracker(
          localGlob(getString(PATH), isHidden),
          readOptions,
          offsets,
          new ConnectorState(toStringMap(originals())),
          sourceOptions().kafka().isPresent()
              && ConnectTransformChain.sparesBookmarks(toStringMap(originals())));
    }
    ObjectKeyGlob glob = bucketGlob.get();
    return new BucketFileLister(storeOptions.open(glob.base()), glob, readOptions, offsets);
  }

  Duration scanInterval() {
    return isSet(SCAN_INTERVAL)
        ? duration(SCAN_INTERVAL)
        : Duration.ofMillis(bucketGlob.isPresent() ? 5000 : 250);
  }

  boolean isDrainMode() {
    return choice(MODE, FileReadMode.class) == FileReadMode.DRAIN;
  }

  /** Stream mode may wait for its first file, but nothing to drain suggests a wrong path. */
  void requireFilesToDrain() {
    bucketGlob.ifPresent(glob -> storeOptions.requireReachable(PATH, glob.base()));
    if (isDrainMode() && listFiles().isEmpty()) {
      throw new InvalidOptionException(PATH, "no file matches " + getString(PATH));
    }
  }

  /** Other engines make a column of each such name, so their jobs would get other rows here. */
  void rejectPartitionFolders() {
    if (choice(PARTITION_FOLDERS, PartitionFolderHandling.class) == PartitionFolderHandling.READ) {
      return;
    }
    Optional<String> file = listFiles().stream().filter(path -> path.contains("=")).findFirst();
    if (file.isPresent()) {
      throw new InvalidOptionException(
          PARTITION_FOLDERS,
          "Weir lacks columns from folders such as day=1, as in "
              + file.get()
              + "; to read the files without them, set this option to read, or"
              + " parse_partition_from_path = false in a SeaTunnel job");
    }
  }

  private List<String> listFiles() {
    if (bucketGlob.isEmpty()) {
      return localGlob(getString(PATH), isHidden).list().stream().map(Path::toString).toList();
    }
    try (ObjectStore store = storeOptions.open(bucketGlob.get().base())) {
      return bucketGlob.get().list(store).stream().map(StoredObject::key).toList();
    } catch (IOException e) {
      throw new InvalidOptionException(PATH, String.valueOf(e.getMessage()));
    }
  }

  private static LocalFileGlob localGlob(String path, Predicate<String> isHidden) {
    return new LocalFileGlob(path.replaceFirst("(?i)^file://", ""), isHidden);
  }

  /** The part of a path before its first wildcard, with no trailing slash. */
  private static String baseOf(String path) {
    return bucketGlob(path, Glob::isHidden)
        .map(glob -> glob.base().toString())
        .orElseGet(() -> localGlob(path, Glob::isHidden).base().toString())
        .replaceFirst("/$", "");
  }

  private static Optional<ObjectKeyGlob> bucketGlob(String path, Predicate<String> isHidden) {
    return Optional.of(ObjectLocation.parse(path))
        .filter(location -> !location.isOnDisk())
        .map(location -> new ObjectKeyGlob(location, "*", isHidden));
  }
}
