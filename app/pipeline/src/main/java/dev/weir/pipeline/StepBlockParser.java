package dev.weir.pipeline;

import static java.util.Objects.requireNonNull;

import dev.weir.pipeline.model.StepName;
import dev.weir.pipeline.model.StepRenameHistory;
import dev.weir.pipeline.spi.ParseContext;
import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StepDescriptor;
import dev.weir.pipeline.spi.TransformListParser;
import dev.weir.pipeline.yaml.SpellingSuggester;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.rows.DecodeException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Parses a source's or sink's YAML block: merges its connections, and validates its keys. */
final class StepBlockParser {

  private static final String TYPE = "type";
  private static final String USE = "use";

  private final ParseContext context;
  private final Map<String, YamlEntry> connections;

  StepBlockParser(ParseContext context, Map<String, YamlEntry> connections) {
    this.context = context;
    this.connections = connections;
  }

  StepBuilder parse(String name, YamlEntry entry, List<? extends StepDescriptor> types) {
    Map<String, YamlEntry> inherited = new LinkedHashMap<>();
    Map<String, String> connectionByKey = new HashMap<>();
    List<YamlEntry> declared = entry.entries();
    for (YamlEntry use : declared.stream().filter(each -> each.yamlKey().equals(USE)).toList()) {
      for (String connection : use.scalars()) {
        for (YamlEntry option : requireConnection(use, connection).entries()) {
          inherited.put(option.yamlKey(), option);
          connectionByKey.put(option.yamlKey(), connection);
        }
      }
    }
    declared.forEach(each -> inherited.remove(each.yamlKey()));
    connectionByKey.keySet().retainAll(inherited.keySet());
    List<YamlEntry> merged = Stream.concat(inherited.values().stream(), declared.stream()).toList();

    Optional<YamlEntry> typeEntry =
        merged.stream().filter(each -> each.yamlKey().equals(TYPE)).findFirst();
    StepDescriptor type = typeEntry.map(each -> typeOf(each, types)).orElse(null);
    // With no type, every option is allowed, so that the error names a misspelled "type".
    Set<String> knownKeys =
        new LinkedHashSet<>(List.of(TYPE, USE, StepBuilder.TASKS_MAX, TransformListParser.KEY));
    if (StepName.of(name).isSink()) {
      knownKeys.addAll(
          List.of(StepRenameHistory.RENAMED_FROM, StepRenameHistory.FRESH_START, SinkKeyCheck.KEY));
    }
    for (StepDescriptor each : type == null ? types : List.of(type)) {
      knownKeys.addAll(each.options());
      each.blocks().forEach(nested -> knownKeys.add(nested.key()));
    }
    YamlMapping block = new YamlMapping(entry, merged, knownKeys);
    block.require(TYPE);
    return new StepBuilder(name, requireNonNull(type), entry, block, context)
        .withConnections(connectionByKey);
  }

  private YamlEntry requireConnection(YamlEntry use, String name) {
    YamlEntry connection = connections.get(name);
    if (connection == null) {
      String advice = SpellingSuggester.suggest(name, connections.keySet());
      throw use.valueError("there is no connection " + DecodeException.quote(name) + advice);
    }
    return connection;
  }

  private StepDescriptor typeOf(YamlEntry entry, List<? extends StepDescriptor> types) {
    String label = context.resolver().resolveRequired(entry).strip();
    for (StepDescriptor type : types) {
      if (YamlMapping.yamlKey(type.label()).equals(YamlMapping.yamlKey(label))) {
        return type;
      }
    }
    List<String> labels = types.stream().map(StepDescriptor::label).toList();
    throw entry.valueError(
        DecodeException.quote(label)
            + " is not one of "
            + String.join(", ", labels)
            + SpellingSuggester.suggestType(label, labels));
  }
}
