package io.bellows.core;

import java.util.Map;
import java.util.Optional;

/**
 * The cluster settings that bear on scaling.
 *
 * @deprecated This was public only for Bellows' own adapters. It keeps working, and gains nothing new.
 */
@Deprecated
public final class Property {
    public static final String REPLICATION = io.bellows.core.internal.settings.Property.REPLICATION;
    public static final String NODE_MEMORY = io.bellows.core.internal.settings.Property.NODE_MEMORY;
    public static final String NODE_VCORES = io.bellows.core.internal.settings.Property.NODE_VCORES;
    public static final String WEB_ADDRESS = io.bellows.core.internal.settings.Property.WEB_ADDRESS;
    public static final String INSTANCE_COLLECTION = io.bellows.core.internal.settings.Property.INSTANCE_COLLECTION;
    public static final String RELEASE = io.bellows.core.internal.settings.Property.RELEASE;

    private Property() {}

    public static Optional<Integer> positive(Map<String, String> properties, String key) {
        return io.bellows.core.internal.settings.Property.positive(properties, key);
    }

    public static String resourceManager(Map<String, String> properties, String host) {
        return io.bellows.core.internal.settings.Property.resourceManager(properties, host);
    }
}
