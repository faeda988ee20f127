package dev.weir.join;

import static java.util.Objects.requireNonNull;

import java.net.URL;
import java.net.URLClassLoader;

/**
 * Loads the plugin's jars apart from the worker's. A worker gives every plugin its own Kafka
 * classes, and Kafka Streams fails on clients older than itself. Only logging is shared.
 *
 * <p>There is one for the plugin, since RocksDB's native library can be loaded only once.
 */
final class PrivateLoader extends URLClassLoader {
  private static final ClassLoader PLUGIN = requireNonNull(PrivateLoader.class.getClassLoader());
  private static final ClassLoader INSTANCE =
      PLUGIN instanceof URLClassLoader jars ? new PrivateLoader(jars.getURLs()) : PLUGIN;

  private PrivateLoader(URL[] jars) {
    super("weir-join", jars, ClassLoader.getPlatformClassLoader());
  }

  static ClassLoader get() {
    return INSTANCE;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith("org.slf4j.") ? PLUGIN.loadClass(name) : super.loadClass(name, resolve);
  }
}
