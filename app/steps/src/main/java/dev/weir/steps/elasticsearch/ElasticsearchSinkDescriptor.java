package dev.weir.steps.elasticsearch;

import dev.weir.audit.AuditFinding;
import dev.weir.audit.AuditVerdict;
import dev.weir.audit.verify.DestinationVerifier;
import dev.weir.audit.verify.MissingRecordCollector;
import dev.weir.audit.verify.SinkConversionEmulator;
import dev.weir.audit.verify.SinkUnderVerification;
import dev.weir.audit.verify.VerifiableSink;
import dev.weir.elasticsearch.ElasticsearchSinkConfig;
import dev.weir.elasticsearch.ElasticsearchSinkConnector;
import dev.weir.elasticsearch.connection.ElasticsearchConnectionOptions;
import dev.weir.elasticsearch.connection.ElasticsearchError;
import dev.weir.elasticsearch.connection.ElasticsearchHttpClient;
import dev.weir.elasticsearch.connection.TlsTrustOptions;
import dev.weir.elasticsearch.document.ElasticsearchDocumentOptions;
import dev.weir.options.InvalidOptionException;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.SinkDescriptor;
import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.pipeline.spi.SourceOrOperatorDescriptor;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.pipeline.spi.StreamTime;
import dev.weir.steps.StepOptionRewriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.core.exception.SdkException;

/** Describes the sink {@code type: elasticsearch}. */
public final class ElasticsearchSinkDescriptor extends SinkDescriptor implements VerifiableSink {
  /** A mismatched document uses about half this many bytes, so much of the heap stays free. */
  private static final int HEAP_PER_MISMATCH = 1500;

  public ElasticsearchSinkDescriptor() {
    super(
        "elasticsearch",
        ElasticsearchSinkConfig::definition,
        new ConnectorPlugin(ElasticsearchSinkConnector.class, "es-sink-connector"));
  }

  @Override
  protected Map<String, String> dummyValues() {
    return Map.of(
        "connection.url", "https://elasticsearch.invalid", "aws.sigv4.region", "us-east-1");
  }

  @Override
  public String target(Step sink) {
    return sink.option("index");
  }

  @Override
  public String identity(Step sink) {
    return sink.options().getOrDefault("index", "");
  }

  @Override
  public void configure(StepBuilder sink, StreamSchema rows, SourceOrOperatorDescriptor writer) {
    StepOptionRewriter.resolvePaths(sink, TlsTrustOptions.CA_FILE);
    rows.applyDefaults(
        sink, ElasticsearchDocumentOptions.SCHEMA, ElasticsearchDocumentOptions.TIME_ZONE);
    ElasticsearchSinkConfig config =
        sink.validate(options -> requireCompatible(new ElasticsearchSinkConfig(options), rows));
    Map<String, List<String>> fields = config.documents().deleteFields();
    List<String> id = config.documents().idFields();
    // With a version, the user has said which of a query's rows with one id is to remain.
    if (!id.isEmpty()
        && (rows.isChangelog() || sink.get(ElasticsearchDocumentOptions.VERSION_FIELD).isEmpty())) {
      List<String> index = fields.getOrDefault(ElasticsearchDocumentOptions.INDEX, List.of());
      SinkKeyCheck.validate(
          sink,
          ElasticsearchDocumentOptions.ID_FIELDS,
          Stream.concat(id.stream(), index.stream()).toList());
    }
    if (rows.time().writer() == StreamTime.StreamWriterKind.JOIN && !id.isEmpty()) {
      String warning =
          "a join gives a row for every match in every window, so these fields can repeat, and rows"
              + " with the same id replace each other. Remove the option to give each row its own"
              + " document";
      sink.warn(sink.error(ElasticsearchDocumentOptions.ID_FIELDS, warning));
    }
  }

  @Override
  public WriteMode writeMode(Step sink) {
    return sink.options().containsKey(ElasticsearchDocumentOptions.ID_FIELDS)
        ? WriteMode.UPSERT_BY_KEY
        : WriteMode.UPSERT_BY_ID;
  }

  @Override
  public boolean indexesChanges(Step sink) {
    return !sink.options().containsKey(ElasticsearchDocumentOptions.VERSION_FIELD);
  }

  @Override
  public boolean writesDeadLetters() {
    return true;
  }

  @Override
  public boolean expectsDeadLetters(Map<String, String> config) {
    return new ElasticsearchSinkConfig(config).deadLettersRejected();
  }

  @Override
  public boolean comparesContent() {
    return true;
  }

  @Override
  public Optional<AuditFinding> verify(
      SinkUnderVerification sink, String topicId, MissingRecordCollector missing)
      throws IOException {
    ElasticsearchSinkConfig options = new ElasticsearchSinkConfig(sink.config());
    ElasticsearchConnectionOptions connection = new ElasticsearchConnectionOptions(options);
    try (ElasticsearchHttpClient client = connection.open(1);
        SinkConversionEmulator converter = new SinkConversionEmulator(sink.config())) {
      DocumentLookup lookup = new ElasticsearchDocumentLookup(client, options.optional("pipeline"));
      long maxMismatches = Runtime.getRuntime().maxMemory() / HEAP_PER_MISMATCH;
      boolean complete =
          new ElasticsearchVerifier(sink, converter, lookup, missing)
              .verify((int) Math.min(maxMismatches, 1 << 26));
      return complete
          ? Optional.empty()
          : Optional.of(
              AuditFinding.of(
                  AuditVerdict.UNKNOWN,
                  "lacks too many documents to count; those above are a sample"));
    } catch (UncheckedIOException e) {
      boolean forbidden = e.getCause() instanceof ElasticsearchError error && error.status() == 403;
      String advice = forbidden ? "; the user needs read and view_index_metadata" : "";
      throw new IOException(
          connection + ": " + DestinationVerifier.messageOf(e.getCause()) + advice, e);
    } catch (SdkException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static ElasticsearchSinkConfig requireCompatible(
      ElasticsearchSinkConfig config, StreamSchema stream) {
    ElasticsearchDocumentOptions documents = config.documents();
    if (stream.changeMode() == ChangeMode.KEYLESS && documents.idFields().isEmpty()) {
      throw new InvalidOptionException(
          ElasticsearchDocumentOptions.ID_FIELDS,
          "must be set for a change stream with no key, or an update cannot find its document");
    } else if (documents.createsMappings()
        && documents.schema().isEmpty()
        && !stream.mayCarryTypes()) {
      throw new InvalidOptionException(
          ElasticsearchDocumentOptions.MAPPING_CREATE,
          "needs the rows' types; give the stream a schema");
    }
    List<String> key = stream.tombstoneKey().orElse(List.of());
    if (!key.isEmpty()) {
      documents.deleteFields().forEach((option, fields) -> requireInKey(option, fields, key));
    }
    return config;
  }

  private static void requireInKey(String option, List<String> fields, List<String> key) {
    for (String field : fields) {
      if (key.stream().noneMatch(part -> field.equals(part) || field.startsWith(part + "."))) {
        throw new InvalidOptionException(
            option,
            "%s is not in the key, which is all that a delete's tombstone has; give the source changelog_mode: retract"
                .formatted(field));
      }
    }
  }
}
