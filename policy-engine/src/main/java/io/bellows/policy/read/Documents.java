package io.bellows.policy.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.bellows.policy.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses JSON or YAML into {@link Node}s, within limits on depth and on the number of values. */
final class Documents {
    private static final String SIMPLIFY = "Put the policy in a file of its own, without aliases that multiply";
    private static final int DEEPEST = 64;
    private static final int MOST_VALUES = 100_000;
    private static final Pattern LOOKS_LIKE_JSON = Pattern.compile("\\s*+(?://|/\\*|\\[|\\{\\s*+[\"/}])");
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_YAML_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    /** YAML's parser takes a tab for indentation even in the middle of a line. */
    private static final Pattern TAB_AS_SPACE = Pattern.compile("(?m)(?<=[:,-]) *+\t[ \t]*+|(?<!\t)\t++ *+(?=#|\r?$)");

    private int values;

    private Documents() {}

    /** The documents in the text: one, or several in a YAML stream. Empty after a finding. */
    static List<Node> parse(String pasted, Findings findings) {
        // Text that was copied from a web page has no-break spaces, which neither language takes for spaces.
        String text = pasted.replace('\u00a0', ' ');
        Documents documents = new Documents();
        try {
            return LOOKS_LIKE_JSON.matcher(text).lookingAt()
                    ? documents.json(Placeholders.maskJson(text))
                    : documents.yaml(
                            Placeholders.mask(TAB_AS_SPACE.matcher(text).replaceAll(" ")));
        } catch (TooMuch limit) {
            findings.error(limit.line, "too-complex", requireNonNull(limit.getMessage()), SIMPLIFY);
        } catch (JsonProcessingException broken) {
            int line = broken.getLocation() == null ? 1 : broken.getLocation().getLineNr();
            syntax(text, findings, line, "JSON", broken.getOriginalMessage());
        } catch (MarkedYAMLException broken) {
            int line = broken.getProblemMark() == null
                    ? 1
                    : broken.getProblemMark().getLine() + 1;
            syntax(text, findings, line, "YAML", broken.getProblem());
        } catch (ReaderException notText) {
            syntax(text, findings, 1, "YAML", "it holds characters that are not text; is it saved as UTF-8?");
        } catch (YAMLException limit) {
            findings.error(1, "too-complex", String.valueOf(limit.getMessage()), SIMPLIFY);
        } catch (IOException | IllegalArgumentException broken) {
            syntax(text, findings, 1, "YAML", String.valueOf(broken.getMessage()));
        }
        return List.of();
    }

    private static void syntax(String text, Findings findings, int line, String language, String problem) {
        if (!OtherLanguages.explain(text, findings)) {
            findings.error(
                    line, "syntax", "not valid " + language + ": " + Text.complaint(problem), "Correct the syntax");
        }
    }

    private List<Node> json(String text) throws IOException {
        try (JsonParser parser = JSON.createParser(text)) {
            if (parser.nextToken() == null) {
                return List.of();
            }
            Node root = json(parser, null, "", parser.currentTokenLocation().getLineNr(), 1);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more follows the end of the document");
            }
            return List.of(root);
        }
    }

    private Node json(JsonParser parser, @Nullable Node parent, String key, int line, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        Node node =
                create(parent, key, line, depth, kind(token == JsonToken.START_OBJECT, token == JsonToken.START_ARRAY));
        if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
            node.becomeScalar(parser.getText());
        }
        while (token.isStructStart() && !parser.nextToken().isStructEnd()) {
            int childLine = parser.currentTokenLocation().getLineNr();
            String childKey = String.valueOf(node.children().size());
            if (token == JsonToken.START_OBJECT) {
                childKey = parser.currentName();
                parser.nextToken();
            }
            json(parser, node, childKey, childLine, depth + 1);
        }
        return node;
    }

    private List<Node> yaml(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setNestingDepthLimit(DEEPEST);
        options.setMergeOnCompose(true);
        Composer composer = new Composer(new ParserImpl(new StreamReader(text), options), new Resolver(), options);
        List<Node> documents = new ArrayList<>();
        while (composer.checkNode()) {
            org.yaml.snakeyaml.nodes.Node root = composer.getNode();
            documents.add(yaml(root, null, "", line(root), 1));
        }
        return documents;
    }

    private Node yaml(org.yaml.snakeyaml.nodes.Node source, @Nullable Node parent, String key, int line, int depth) {
        String tag = source.getTag().getValue();
        if (tag.startsWith("!")) {
            // CloudFormation's short forms: "!Ref X" is {Ref: X}, and "!Sub X" is {"Fn::Sub": X}.
            Node call = create(parent, key, line, depth, Node.Kind.MAP);
            content(source, call, tag.equals("!Ref") ? "Ref" : "Fn::" + tag.substring(1), line, depth + 1);
            return call;
        }
        return content(source, parent, key, line, depth);
    }

    private Node content(org.yaml.snakeyaml.nodes.Node source, @Nullable Node parent, String key, int line, int depth) {
        Node node =
                create(parent, key, line, depth, kind(source instanceof MappingNode, source instanceof SequenceNode));
        if (source instanceof MappingNode map) {
            for (NodeTuple pair : map.getValue()) {
                String name = pair.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "?";
                yaml(pair.getValueNode(), node, name, line(pair.getKeyNode()), depth + 1);
            }
        } else if (source instanceof SequenceNode list) {
            for (org.yaml.snakeyaml.nodes.Node item : list.getValue()) {
                yaml(item, node, String.valueOf(node.children().size()), line(item), depth + 1);
            }
        } else if (source instanceof ScalarNode scalar && !scalar.getTag().equals(Tag.NULL)) {
            node.becomeScalar(scalar.getValue());
        }
        return node;
    }

    private static int line(org.yaml.snakeyaml.nodes.Node source) {
        return source.getStartMark().getLine() + 1;
    }

    /** Anything else is absent until it is given its text. */
    private static Node.Kind kind(boolean map, boolean list) {
        return map ? Node.Kind.MAP : list ? Node.Kind.LIST : Node.Kind.ABSENT;
    }

    private Node create(@Nullable Node parent, String key, int line, int depth, Node.Kind kind) {
        if (depth > DEEPEST && (kind == Node.Kind.MAP || kind == Node.Kind.LIST)) {
            throw new TooMuch(line, "the document is nested more than " + DEEPEST + " deep");
        }
        if (++values > MOST_VALUES) {
            throw new TooMuch(
                    line, "the document holds, or its aliases expand to, more than " + MOST_VALUES + " values");
        }
        Node node = new Node(parent, key, line, kind);
        if (!node.attach()) {
            // Reported only if it turns out to lie inside the policy: a wrapper's faults are not ours to judge.
            new Node(parent, key + Outline.REPEATED, line, Node.Kind.ABSENT).attach();
        }
        return node;
    }

    private static final class TooMuch extends RuntimeException {
        private final int line;

        TooMuch(int line, String message) {
            super(message);
            this.line = line;
        }
    }
}
