package dev.weir.scripts.flink;

import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.rows.RowType;
import dev.weir.scripts.DraftBlock;
import dev.weir.scripts.LocatedText;
import dev.weir.scripts.ScriptPosition;
import dev.weir.scripts.flink.catalog.FlinkRelation;
import dev.weir.scripts.flink.catalog.FlinkTable;
import dev.weir.scripts.flink.catalog.FlinkView;
import dev.weir.scripts.flink.catalog.ScriptInsert;
import dev.weir.scripts.flink.catalog.ScriptQuery;
import dev.weir.scripts.flink.connector.FlinkConnectors;
import dev.weir.scripts.flink.connector.SinkInput;
import dev.weir.scripts.flink.sql.SqlFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;

/** Gives the inserts into one table their streams and sinks. */
record InsertTranslator(
    ScriptContext context, FlinkConnectors connectors, TableSources sources, QueryStreams queries) {
  void translate(FlinkTable table, List<ScriptInsert> inserts) {
    List<InsertFitter> appends = new ArrayList<>();
    for (ScriptInsert insert : inserts) {
      List<SelectChain> chains = SelectChain.partsOf(insert.query());
      if (!chains.isEmpty()
          && chains.stream()
              .allMatch(chain -> sources.of(chain.table()).output().isChangeStream())) {
        List<UniqueKeyValidator> keys = new ArrayList<>();
        for (SelectChain chain : chains) {
          SqlFragment text = chains.size() == 1 ? insert.query().text() : chain.outermost().whole();
          UniqueKeyValidator key = new UniqueKeyValidator(chain.table());
          addChanges(insert, chain, text, key);
          key.validate(table, keys, context.settings(), text.at());
          keys.add(key);
        }
      } else {
        appends.add(new InsertFitter(context, queries, insert, insert.query().text(), false));
      }
    }
    if (appends.size() == 1) {
      addAppends(appends.get(0));
    } else if (!appends.isEmpty()) {
      addUnion(table, appends);
    }
  }

  private void addChanges(
      ScriptInsert declared, SelectChain chain, SqlFragment text, UniqueKeyValidator key) {
    InsertFitter fitter = new InsertFitter(context, queries, declared, text, true);
    ScriptPosition at = text.at();
    addSink(
        streamOf(chain.table()),
        fitter.insert().table(),
        new SinkInput(at, true, Map.of()),
        transforms ->
            new ChangeTransformTranslator(transforms, key)
                .translate(
                    chain,
                    sources.of(chain.table()).table().columns().names(),
                    fitter.insert(),
                    fitter.output()));
  }

  private void addAppends(InsertFitter fitter) {
    ScriptInsert insert = fitter.insert();
    FlinkTable table = insert.table();
    Optional<InsertFitter.FolderTime> folders =
        FlinkConnectors.needsFolderTime(table) ? fitter.folderTime() : Optional.empty();
    DraftBlock stream =
        fitter.fitsAsItIs() && copiesOneInput(insert.query(), fitter.output())
            ? streamOf(insert.query().relations().values().iterator().next())
            : queries.add(
                context.names().allocateFor(table),
                List.of(insert.query()),
                fitter.sql(folders.map(InsertFitter.FolderTime::time)));
    addSink(
        stream,
        table,
        new SinkInput(
            insert.query().text().at(),
            false,
            folders.map(InsertFitter.FolderTime::patterns).orElse(Map.of())));
  }

  /** One sink gets the rows of all inserts, so that it alone decides when a folder is complete. */
  private void addUnion(FlinkTable table, List<InsertFitter> parts) {
    ScriptPosition at = parts.get(0).insert().query().text().at();
    LocatedText sql = new LocatedText(at);
    String separator = "";
    for (InsertFitter part : parts) {
      LocatedText text = part.sql(Optional.empty());
      boolean needsBrackets =
          !text.toString().regionMatches(true, 0, "SELECT", 0, "SELECT".length());
      sql.append(separator + (needsBrackets ? "(" : ""))
          .append(text)
          .append(needsBrackets ? ")" : "");
      separator = "\nUNION ALL\n";
    }
    DraftBlock stream =
        queries.add(
            context.names().allocateFor(table),
            parts.stream().map(part -> part.insert().query()).toList(),
            sql);
    addSink(stream, parts.get(0).insert().table(), new SinkInput(at, false, Map.of()));
  }

  /** Whether the query is all rows and all columns of one table or view. */
  private boolean copiesOneInput(ScriptQuery query, RowType output) {
    if (!(query.text().node() instanceof SqlSelect select)
        || select.getWhere() != null
        || select.getGroup() != null
        || select.getHaving() != null
        || select.getQualify() != null
        || select.isDistinct()) {
      return false;
    }
    SqlNode from = select.getFrom();
    FlinkRelation input =
        query
            .relations()
            .get(from instanceof SqlTableRef hinted ? hinted.<SqlNode>operand(0) : from);
    List<SqlNode> items = select.getSelectList();
    return input != null
        && items.stream()
            .allMatch(item -> item instanceof SqlIdentifier name && name.names.size() == 1)
        && ((items.size() == 1 && ((SqlIdentifier) items.get(0)).isStar())
            || (input instanceof FlinkTable table
                && sources.of(table).table().columns().names().equals(output.names())));
  }

  private DraftBlock streamOf(FlinkRelation input) {
    if (input instanceof FlinkTable table) {
      SourceStream stream = sources.of(table);
      FlinkConnectors.prepareForSinks(table, stream.source(), stream.output().isChangeStream());
      return context.draft().stream(stream.table().name(), table.at());
    }
    return queries.streamOf((FlinkView) input);
  }

  private void addSink(DraftBlock stream, FlinkTable table, SinkInput input) {
    addSink(stream, table, input, transforms -> {});
  }

  /** {@code query} adds the transforms that make the stream's rows the table's. */
  private void addSink(
      DraftBlock stream, FlinkTable table, SinkInput input, Consumer<TransformWriter> query) {
    DraftBlock sinks = stream.block("sinks", table.at());
    String stem = StreamNameAllocator.stemOf(table);
    String name = stem;
    for (int i = 2; sinks.has(name); i++) {
      name = stem + "-" + i;
    }
    DraftBlock sink = sinks.block(name, table.at());
    connectors.writeSink(table, sink, input);
    // In Flink, an appended row replaces the one with its key. UniqueKeyValidator checks changes.
    boolean hasKey =
        sink.has("id_fields")
            || sink.has("key_fields")
            || (input.isChangeStream() && sink.has("key"));
    if (hasKey
        && (input.isChangeStream()
            ? !context.settings().materializesUpserts()
            : stream.has("query"))) {
      sink.put(SinkKeyCheck.KEY, "false", table.at());
    }
    TransformWriter transforms =
        new TransformWriter(context.spelling(), sink, input.at(), context.settings().zone());
    query.accept(transforms);
    transforms.requireNotNull(table.notNullColumns());
  }
}
