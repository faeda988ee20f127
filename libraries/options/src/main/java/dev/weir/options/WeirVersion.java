package dev.weir.options;

import java.util.ResourceBundle;

/** The version of this build. */
public final class WeirVersion {
  public static final String CURRENT =
      ResourceBundle.getBundle("dev.weir.options.version").getString("version");

  private WeirVersion() {}
}
