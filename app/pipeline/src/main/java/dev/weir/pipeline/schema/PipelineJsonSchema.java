package dev.weir.pipeline.schema;

import static dev.weir.pipeline.schema.JsonSchemaNode.described;
import static dev.weir.pipeline.schema.JsonSchemaNode.positiveInt;
import static dev.weir.pipeline.schema.JsonSchemaNode.ref;
import static dev.weir.pipeline.schema.JsonSchemaNode.requiring;

import dev.weir.pipeline.model.StepRenameHistory;
import dev.weir.pipeline.spi.OperatorDescriptor;
import dev.weir.pipeline.spi.SinkDescriptor;
import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.pipeline.spi.SourceDescriptor;
import dev.weir.pipeline.spi.StepDescriptor;
import dev.weir.pipeline.spi.StepRegistry;
import dev.weir.pipeline.spi.StreamTimeKeys;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.rows.Json;
import dev.weir.rowtransforms.TransformType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Generates the JSON Schema of the pipeline file, for editors. It uses draft 7, which they all
 * support, and accepts keys only in lower case and with underscores.
 */
public final class PipelineJsonSchema {
  private static final String NAME_PATTERN = "^[a-z0-9-]{1,80}$";

  private final JsonSchemaNode definitions = OptionJsonSchema.definitions();
  private final Set<String> stepKeys = new TreeSet<>();

  private PipelineJsonSchema() {}

  /** The schema as indented JSON that ends with a line feed. */
  public static String toJson(StepRegistry types) {
    return Json.prettyPrint(new PipelineJsonSchema().root(types));
  }

  private JsonSchemaNode root(StepRegistry types) {
    definitions.put("transforms", new JsonSchemaNode().type("array").with("items", transform()));
    definitions.put("source", step("source", types.ofRole(SourceDescriptor.class)));
    definitions.put("sink", step("sink", types.ofRole(SinkDescriptor.class)));
    List<String> writerKeys = new ArrayList<>(List.of("source"));
    for (OperatorDescriptor operator : types.ofRole(OperatorDescriptor.class)) {
      definitions.putAll(operator.jsonSchemas());
      writerKeys.add(operator.label());
    }
    JsonSchemaNode name =
        described("The pipeline's name: up to 80 lower-case letters, digits and dashes.")
            .type("string", "integer")
            .with("pattern", NAME_PATTERN + "|" + JsonSchemaNode.REFERENCE);
    JsonSchemaNode kafka =
        ref("properties", "Kafka client properties. Without them, `weir run` embeds a broker.")
            .with("properties", Map.of("bootstrap.servers", ref("text", "The brokers.")));
    JsonSchemaNode connection =
        new JsonSchemaNode().type("object").with("propertyNames", Map.of("enum", stepKeys));
    JsonSchemaNode connections =
        described("Named blocks of options, which `use` merges into a source or sink.")
            .type("object", "null")
            .with("additionalProperties", connection);
    JsonSchemaNode streams = byName("The streams, by name and in any order.", stream(writerKeys));

    JsonSchemaNode schema = JsonSchemaNode.of("$schema", "http://json-schema.org/draft-07/schema#");
    schema.put("title", "Weir pipeline");
    schema.putAll(
        new YamlBlockJsonSchema()
            .required("name", name)
            .optional(
                "bounded",
                described("Makes every `weir run` of the file a bounded run.")
                    .type("boolean", "string"))
            .optional("kafka", kafka)
            .optional("connections", connections)
            .required("streams", streams.type("object").with("minProperties", 1))
            .build("A pipeline file. `weir schema` prints this schema."));
    return schema.with("definitions", definitions);
  }

  private static JsonSchemaNode stream(List<String> writerKeys) {
    JsonSchemaNode partitions =
        positiveInt("The partitions of the topic, and of a join or a query.", 1000);
    JsonSchemaNode replicas =
        positiveInt("By default, the cluster's, or up to 3 if that is 1.", 100);
    YamlBlockJsonSchema keys = withRenameKeys(new YamlBlockJsonSchema());
    writerKeys.forEach(key -> keys.optional(key, ref(key)));
    ConfigDef timeKeys = StreamTimeKeys.definition();
    timeKeys.names().forEach(name -> keys.option(YamlMapping.yamlKey(name), name, timeKeys));
    return keys.optional("sinks", byName("The sinks that read the stream, by name.", ref("sink")))
        .optional("partitions", partitions.with("default", 2))
        .optional("replication_factor", replicas)
        .optional("topic_config", ref("properties", "Topic settings, such as `retention.ms`."))
        .build(
            "One Kafka topic, written by a source, a join or a query, and read by any number of"
                + " sinks.")
        .with("oneOf", writerKeys.stream().map(JsonSchemaNode::requiring).toList());
  }

  /** A source or a sink. Its type selects the definition that lists its keys. */
  private JsonSchemaNode step(String role, List<? extends StepDescriptor> types) {
    JsonSchemaNode use = ref("text", "The connections to merge in. The block's own keys win.");
    List<JsonSchemaNode> rules = new ArrayList<>();
    for (StepDescriptor type : types) {
      JsonSchemaNode label = JsonSchemaNode.of("const", type.label());
      YamlBlockJsonSchema keys =
          YamlBlockJsonSchema.of(type).optional("type", label).optional("use", use);
      JsonSchemaNode block =
          (role.equals("sink") ? withSinkKeys(keys) : keys)
              .withStepKeys()
              .build("A " + role + " of type " + type.label() + ".");
      if (block.remove("required") != null) {
        // A connection may supply the required keys.
        block.put("if", Map.of("not", requiring("use")));
        block.put("then", Map.of("required", keys.requiredKeys()));
      }
      stepKeys.addAll(keys.properties().keySet());
      definitions.put(type.label() + "_" + role, block);
      JsonSchemaNode hasType = requiring("type").with("properties", Map.of("type", label));
      rules.add(JsonSchemaNode.of("if", hasType).with("then", ref(type.label() + "_" + role)));
    }
    List<String> labels = types.stream().map(StepDescriptor::label).toList();
    JsonSchemaNode type = described("The type of " + role + ".").enumOf(labels);
    return new JsonSchemaNode()
        .type("object")
        .with("properties", JsonSchemaNode.of("type", type).with("use", use))
        .with("anyOf", List.of(requiring("type"), requiring("use")))
        .with("allOf", rules);
  }

  private static YamlBlockJsonSchema withSinkKeys(YamlBlockJsonSchema keys) {
    JsonSchemaNode check = described("With false, the sink's key need not include the stream's.");
    return withRenameKeys(keys).optional(SinkKeyCheck.KEY, check.type("boolean", "string"));
  }

  private static YamlBlockJsonSchema withRenameKeys(YamlBlockJsonSchema keys) {
    JsonSchemaNode renamedFrom = ref("text", "The original name, under which it keeps running.");
    JsonSchemaNode freshStart =
        described("Declares it unrelated to earlier runs and to the rows in its destination.");
    return keys.optional(StepRenameHistory.RENAMED_FROM, renamedFrom)
        .optional(StepRenameHistory.FRESH_START, freshStart.type("boolean", "string"));
  }

  /** A transform's value: its one required option, or a block of options. */
  private static JsonSchemaNode transformValue(TransformType kind, String description) {
    ConfigDef definition = kind.definition();
    YamlBlockJsonSchema options = new YamlBlockJsonSchema();
    definition.names().forEach(name -> options.option(YamlMapping.yamlKey(name), name, definition));
    return JsonSchemaNode.of(
        "anyOf", List.of(ref("text", description), options.build("The same, with options.")));
  }

  private static JsonSchemaNode transform() {
    JsonSchemaNode builtIn =
        new YamlBlockJsonSchema()
            .optional(
                "filter",
                transformValue(
                    TransformType.FILTER, "A SQL condition. Rows for which it is true are kept."))
            .optional(
                "select",
                transformValue(TransformType.SELECT, "The columns to keep or compute, as in SQL."))
            .optional("mask", transformValue(TransformType.MASK, "The fields to hide."))
            .build("One of `filter`, `select` and `mask`.");
    JsonSchemaNode thirdParty =
        JsonSchemaNode.of("class", ref("text", "The class of any Connect transform."))
            .with("config", ref("properties", "The transform's options, by their Connect names."))
            .with("schema", ref("columns", "The columns of the rows that it outputs."));
    return new JsonSchemaNode()
        .type("object")
        .with("properties", thirdParty)
        .with("if", Map.of("not", requiring("class")))
        .with("then", builtIn.with("minProperties", 1).with("maxProperties", 1));
  }

  private static JsonSchemaNode byName(String description, JsonSchemaNode value) {
    return described(description)
        .type("object", "null")
        .with("propertyNames", Map.of("pattern", NAME_PATTERN))
        .with("additionalProperties", value);
  }
}
