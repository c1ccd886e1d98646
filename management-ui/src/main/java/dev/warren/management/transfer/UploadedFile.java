package dev.warren.management.transfer;

import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Restriction;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.multipart.DefaultHttpDataFactory;
import io.netty.handler.codec.http.multipart.FileUpload;
import io.netty.handler.codec.http.multipart.HttpData;
import io.netty.handler.codec.http.multipart.HttpPostRequestDecoder;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;

/** Extracts an uploaded file: a request's whole body, or the field {@code file} of its form. */
final class UploadedFile {
  private UploadedFile() {}

  static byte[] content(Request request) {
    String type = Objects.requireNonNullElse(request.http().getHeader("content-type"), "");
    if (!type.toLowerCase(Locale.ROOT).startsWith("multipart/form-data")) {
      return request.body();
    }
    var form =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.POST, "/", Unpooled.wrappedBuffer(request.body()));
    form.headers().set("content-type", type);
    try {
      var decoder = new HttpPostRequestDecoder(new DefaultHttpDataFactory(false), form);
      try {
        if (decoder.getBodyHttpData("file") instanceof HttpData file) {
          checkName(request, file);
          return file.get();
        }
      } finally {
        decoder.destroy();
      }
    } catch (DecoderException | IOException e) {
      throw HttpError.badRequest("the form is malformed");
    }
    throw HttpError.badRequest("the form has no field named 'file'");
  }

  private static void checkName(Request request, HttpData file) {
    Restriction restriction = Restriction.UPLOADS_WITHOUT_JSON_EXTENSION;
    String name = file instanceof FileUpload upload ? upload.getFilename() : "";
    if (request.options().restricts(restriction)
        && !name.toLowerCase(Locale.ROOT).endsWith(".json")) {
      throw HttpError.badRequest(restriction.reason());
    }
  }
}
