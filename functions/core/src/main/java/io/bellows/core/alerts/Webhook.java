package io.bellows.core.alerts;

import com.fasterxml.jackson.databind.JsonNode;
import io.bellows.core.cloud.Description;
import io.bellows.core.http.ClusterHttp;
import io.bellows.core.http.Deadline;
import io.bellows.core.json.Json;
import io.bellows.core.settings.Secrets;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.http.io.entity.StringEntity;

/** Posts each announcement as JSON. Whoever has the address can post there, so it appears in no message. */
record Webhook(String setting, Secrets secrets, ClusterHttp http) implements Announcement.Channel {
    @Override
    public String name() {
        return "webhook";
    }

    @Override
    public void send(Announcement news) throws IOException {
        String address = secrets.reveal(setting).strip();
        AtomicBoolean written = new AtomicBoolean();
        try {
            HttpUriRequestBase request = ClusterHttp.request("POST", URI.create(address));
            // Google Chat refuses a field that it does not know.
            JsonNode message = address.startsWith("https://chat.googleapis.com/")
                    ? news.json().retain("text")
                    : news.json();
            request.setEntity(
                    new HttpEntityWrapper(new StringEntity(Json.write(message), ContentType.APPLICATION_JSON)) {
                        @Override
                        public void writeTo(OutputStream out) throws IOException {
                            super.writeTo(out);
                            written.set(true);
                        }
                    });
            http.call(Description.unknown(news.cluster()), request, Deadline.forCluster(), body -> true);
        } catch (ClusterHttp.Refused answer) {
            if (answer.status / 100 != 2) {
                throw new IOException("it answered " + answer.status);
            }
        } catch (IOException | RuntimeException failure) {
            if (written.get()) {
                throw new Announcement.Unconfirmed();
            }
            throw new IOException(
                    "it could not be reached (" + failure.getClass().getSimpleName() + ")");
        }
    }
}
