package io.bellows.policy.read;

import io.bellows.policy.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises what people pass in place of JSON or YAML, so that the error can name it and the way out. */
final class OtherLanguages {
    private record Sign(Pattern pattern, String code, String message, String fix) {
        Sign(String pattern, String code, String message, String fix) {
            this(Pattern.compile(pattern, Pattern.MULTILINE), code, message, fix);
        }
    }

    private static final List<Sign> SIGNS = List.of(
            new Sign(
                    "^ *+(?:(?:resource|module|variable|data) ++\"[\\w-]++\"[^{\n]*+|[a-z]++_[a-z_]++ *+)\\{",
                    "other-language",
                    "this is Terraform's HCL, which Bellows does not read",
                    "Pass the output of 'terraform show -json', or the policy's own JSON or YAML"),
            new Sign(
                    "(?:^|[ ,'\"])[A-Z]\\w++=['\"]?(?:\\[?\\{[A-Z]\\w++=|\\w++,[A-Z]\\w++=)",
                    "other-language",
                    "this is the AWS CLI's shorthand syntax, which Bellows does not read",
                    "Write the policy as JSON, or run 'bellows import emr:CLUSTER_ID' on a cluster that has it"),
            new Sign(
                    "\"\\w++\" *+: *+([#<@%$][\\w{(]++[^,\\s]*+|\\{\\{[^}\n]*+}})",
                    "unfilled-placeholder",
                    "%s is a template's placeholder",
                    "Put in its value, or write it as ${NAME} and pass --var NAME=VALUE"));

    private OtherLanguages() {}

    /** Reports the cause, and returns true, if the text shows one. */
    static boolean explain(String text, Findings findings) {
        String unmasked = Placeholders.mask(text);
        for (Sign sign : SIGNS) {
            Matcher found = sign.pattern().matcher(unmasked);
            if (found.find()) {
                int line = 1
                        + (int) unmasked.chars()
                                .limit(found.end())
                                .filter(letter -> letter == '\n')
                                .count();
                String message = sign.message().replace("%s", Text.quote(found.group(found.groupCount())));
                findings.error(line, sign.code(), message, sign.fix());
                return true;
            }
        }
        return false;
    }
}
