package dev.weir.http.serve;

/** Ends the work on a request, with the answer that it is to get. */
final class RefusalException extends RuntimeException {
  private final Reply reply;

  RefusalException(Reply reply) {
    super(null, null, false, false);
    this.reply = reply;
  }

  Reply reply() {
    return reply;
  }
}
