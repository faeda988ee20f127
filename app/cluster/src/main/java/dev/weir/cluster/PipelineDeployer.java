package dev.weir.cluster;

import static dev.weir.cluster.connect.ConnectClient.forEachParallel;
import static java.util.Objects.requireNonNull;

import dev.weir.cluster.DeploymentPlan.ExistingTopic;
import dev.weir.cluster.connect.ClusterException;
import dev.weir.cluster.connect.ConnectClient;
import dev.weir.cluster.connect.DeployedConnector;
import dev.weir.cluster.connect.DeployedConnector.StepState;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.retry.RetryReport;
import dev.weir.pipeline.edit.LastRunRecord.RunHost;
import dev.weir.pipeline.edit.PipelineEditValidator;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.RequiredPlugins;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.yaml.ConfigReferenceResolver;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;

/** Plans and applies the changes that make a Connect cluster match a pipeline file. */
public record PipelineDeployer(
    Pipeline pipeline, ConnectClient connect, KafkaClientFactory kafka, KafkaAdmin admin) {
  /** Starts the hint that follows a step's validation errors, if the step has config references. */
  public static final String REFERENCES_HINT = "the workers must fill in ";

  /** Ends that hint. It applies only to the command line. */
  public static final String SEND_SECRETS_HINT =
      "; --send-secrets sends the values that are set here";

  /** Computes the plan, and has the workers and brokers validate it. It changes nothing. */
  public DeploymentPlan plan() {
    Map<String, DeployedConnector> deployed = connect.connectors();
    Set<String> topics = admin.listTopics();
    var edits = new PipelineEditValidator(pipeline, RunHost.CLUSTER, kafka, admin);
    edits.requireRemovable(Optional.empty());
    Map<String, ExistingTopic> existing = describeTopics(topics);
    DeploymentPlan plan = DeploymentPlan.of(edits.pipeline(), deployed, existing, Set.of());
    requirePlugins(plan);
    List<String> errors = new ArrayList<>();
    for (PipelineStream stream : pipeline.streams()) {
      Step writer = stream.writer();
      if (stream.isExternal() && !topics.contains(stream.topic())) {
        errors.add(
            "%s: Kafka at %s has no topic %s"
                .formatted(writer.name(), kafka.bootstrapServers(), stream.topic()));
      } else if (writer.isOperator() && plan.upserts().containsKey(writer.name())) {
        writer.asOperator().requireCompatibleState(writer, kafka, admin);
      }
    }
    List<String> rejections = validate(plan, edits);
    Set<String> forbidden = DesiredConnectors.forbiddenTuning(edits.pipeline(), rejections);
    if (!forbidden.isEmpty()) {
      plan = DeploymentPlan.of(edits.pipeline(), deployed, existing, forbidden);
      rejections = validate(plan, edits);
    }
    errors.addAll(rejections);
    plan.notes().addAll(edits.notes());
    ClusterException.throwIfAny(errors.stream().sorted().toList());
    admin.validateTopics(plan.newTopics());
    alterTopicConfigs(plan, true);
    return plan;
  }

  /** Starts the sources last, so that they read nothing before it can be passed on. */
  public void apply(DeploymentPlan plan) {
    new PipelineEditValidator(pipeline, RunHost.CLUSTER, kafka, admin).saveLastRun();
    admin.createTopics(
        Stream.concat(plan.newTopics().stream(), Stream.of(RetryReport.topicOf(pipeline.name())))
            .toList());
    alterTopicConfigs(plan, false);
    forEachParallel(plan.removals(), connect::delete);
    for (PipelineStream stream : pipeline.streams()) {
      for (Step sink : stream.sinks()) {
        if (plan.upserts().containsKey(sink.name())) {
          stream.startPosition().commitIfAbsent(admin, sink.groupId(), stream.topic());
        }
      }
    }
    for (boolean sources : List.of(false, true)) {
      forEachParallel(
          pipeline.steps().stream()
              .filter(step -> step.isSource() == sources && plan.upserts().containsKey(step.name()))
              .toList(),
          step -> upsert(step.name(), plan));
    }
    connect.awaitStarted(plan.upserts().keySet());
  }

  private void upsert(String name, DeploymentPlan plan) {
    Map<String, String> config = requireNonNull(plan.upserts().get(name));
    if (plan.paused().contains(name)) {
      connect.create(name, config, StepState.PAUSED);
    } else {
      connect.putConfig(name, config);
    }
  }

  private Map<String, ExistingTopic> describeTopics(Set<String> topics) {
    List<String> managed =
        pipeline.streams().stream()
            .flatMap(stream -> stream.newTopics().stream())
            .map(NewTopic::name)
            .filter(topics::contains)
            .toList();
    List<ConfigResource> withSettings =
        pipeline.managedStreams().stream()
            .filter(stream -> !stream.topicConfig().isEmpty() && topics.contains(stream.topic()))
            .map(stream -> topicResource(stream.topic()))
            .toList();
    var descriptions = admin.call(client -> client.describeTopics(managed).allTopicNames());
    var configs = admin.call(client -> client.describeConfigs(withSettings).all());
    Map<String, ExistingTopic> existing = new HashMap<>();
    for (TopicDescription topic : descriptions.values()) {
      Map<String, String> settings = new HashMap<>();
      Config config = configs.getOrDefault(topicResource(topic.name()), new Config(List.of()));
      config.entries().forEach(entry -> settings.put(entry.name(), entry.value()));
      existing.put(topic.name(), new ExistingTopic(topic.partitions().size(), settings));
    }
    return existing;
  }

  /** Names each missing plugin once, with the first step that needs it. */
  private void requirePlugins(DeploymentPlan plan) {
    Set<String> installed = connect.plugins();
    Map<String, String> errors = new TreeMap<>();
    for (var connector : plan.upserts().entrySet()) {
      for (String plugin : RequiredPlugins.findMissing(connector.getValue(), installed)) {
        String zip = RequiredPlugins.zipOf(plugin, pipeline.types()).orElse("it");
        String advice = "install " + zip + " on the plugin.path of every worker, and restart them";
        errors.putIfAbsent(
            plugin, connector.getKey() + " needs the plugin " + plugin + "; " + advice);
      }
    }
    ClusterException.throwIfAny(List.copyOf(errors.values()));
  }

  private List<String> validate(DeploymentPlan plan, PipelineEditValidator edits) {
    List<String> errors = Collections.synchronizedList(new ArrayList<>());
    forEachParallel(plan.upserts().values(), config -> errors.addAll(validate(config, edits)));
    return errors;
  }

  private List<String> validate(Map<String, String> config, PipelineEditValidator edits) {
    String name = requireNonNull(config.get("name"));
    Map<String, String> options = new HashMap<>(config);
    options.putAll(edits.validationOptions(name));
    List<String> errors = new ArrayList<>(connect.validate(options));
    String references = String.join(", ", ConfigReferenceResolver.findAll(config.values()));
    if (!errors.isEmpty() && !references.isEmpty()) {
      String hint = REFERENCES_HINT + references + ", through their config.providers";
      errors.add(name + ": " + hint + SEND_SECRETS_HINT);
    }
    return errors;
  }

  private void alterTopicConfigs(DeploymentPlan plan, boolean validateOnly) {
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    for (var topic : plan.topicUpdates().entrySet()) {
      changes.put(
          topicResource(topic.getKey()),
          topic.getValue().entrySet().stream()
              .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
              .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
              .toList());
    }
    AlterConfigsOptions options = new AlterConfigsOptions().validateOnly(validateOnly);
    admin.call(client -> client.incrementalAlterConfigs(changes, options).all());
  }

  private static ConfigResource topicResource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }
}
