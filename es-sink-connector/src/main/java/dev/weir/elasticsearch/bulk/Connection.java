package dev.weir.elasticsearch.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;

import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.options.Validators;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.apache.http.Header;
import org.apache.http.HttpHost;
import org.apache.http.message.BasicHeader;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.ResponseException;
import org.elasticsearch.client.RestClient;
import org.elasticsearch.client.RestClientBuilder;

/** Where Elasticsearch is, and how to sign in. */
public final class Connection {
  static final String URL = "connection.url";
  static final String USERNAME = "connection.username";
  static final String PASSWORD = "connection.password";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(10);

  private final Settings settings;
  private final List<URI> urls;

  public Connection(Settings settings) {
    this.settings = settings;
    settings.requireTogether(USERNAME, PASSWORD);
    urls = settings.getList(URL).stream().map(Connection::url).toList();
    if (urls.stream().map(URI::getPath).distinct().count() > 1) {
      throw new OptionException(URL, "all hosts must have the same path");
    }
  }

  public static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            URL,
            Type.LIST,
            NO_DEFAULT_VALUE,
            Validators.notBlank(),
            Importance.HIGH,
            "The URL of each host, with any path that a proxy needs.")
        .define(
            USERNAME,
            Type.STRING,
            null,
            Validators.notBlank(),
            Importance.MEDIUM,
            "The user, for basic authentication.")
        .define(PASSWORD, Type.PASSWORD, null, Importance.MEDIUM, "That user's password.");
  }

  /** Asks the cluster for its health, and blames the option that stands in the way. */
  public void check() {
    try (RestClient client = open(1, CHECK_TIMEOUT)) {
      client.performRequest(new Request("GET", "/_cluster/health"));
    } catch (ResponseException e) {
      int status = e.getResponse().getStatusLine().getStatusCode();
      if (status == 401) {
        throw new OptionException(
            settings.optional(USERNAME).isPresent() ? PASSWORD : USERNAME,
            this + " does not let this user in");
      } else if (status != 403 && status != 410) {
        // A user who may only write is not shown the health, and a serverless cluster has none.
        throw new OptionException(URL, this + " answers " + e.getResponse().getStatusLine());
      }
    } catch (IOException e) {
      throw new OptionException(URL, this + " does not answer: " + e.getMessage());
    }
  }

  RestClient open(int connections, Duration timeout) {
    RestClientBuilder builder =
        RestClient.builder(
                urls.stream()
                    .map(url -> HttpHost.create(url.getScheme() + "://" + url.getRawAuthority()))
                    .toArray(HttpHost[]::new))
            .setRequestConfigCallback(
                request ->
                    request
                        .setConnectTimeout((int) CONNECT_TIMEOUT.toMillis())
                        .setSocketTimeout((int) timeout.toMillis()))
            .setHttpClientConfigCallback(
                http ->
                    http.setMaxConnPerRoute(connections)
                        .setMaxConnTotal(connections * urls.size()));
    if (!urls.get(0).getPath().isEmpty()) {
      builder.setPathPrefix(urls.get(0).getPath());
    }
    settings
        .secret(PASSWORD)
        .ifPresent(
            password -> {
              String token =
                  Base64.getEncoder()
                      .encodeToString(
                          (settings.getString(USERNAME) + ":" + password).getBytes(UTF_8));
              builder.setDefaultHeaders(
                  new Header[] {new BasicHeader("Authorization", "Basic " + token)});
            });
    return builder.build();
  }

  @Override
  public String toString() {
    return "Elasticsearch at " + urls.stream().map(URI::toString).collect(joining(", "));
  }

  /** The text is never repeated in an error, since it may hold a password. */
  private static URI url(String text) {
    if (text.contains("@")) {
      throw new OptionException(URL, "must not hold a user; set " + USERNAME + " and " + PASSWORD);
    } else if (!text.matches("(?i)https?://([\\w.-]+|\\[[0-9a-f:]+])(:\\d{1,5})?(/[\\w./~-]*)?")) {
      throw new OptionException(URL, "is not a URL such as http://localhost:9200");
    }
    return URI.create(text.replaceAll("/+$", ""));
  }
}
