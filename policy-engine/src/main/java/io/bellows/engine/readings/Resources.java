package io.bellows.engine.readings;

/** An amount of memory and vcores. Zero vcores means that they are not known, or not counted. */
public record Resources(double memoryMb, double vcores) {
    public static final Resources NONE = new Resources(0, 0);

    public Resources plus(Resources other) {
        return new Resources(memoryMb + other.memoryMb, vcores + other.vcores);
    }

    public Resources times(double factor) {
        return new Resources(memoryMb * factor, vcores * factor);
    }

    public Resources max(Resources other) {
        return new Resources(Math.max(memoryMb, other.memoryMb), Math.max(vcores, other.vcores));
    }

    /** How many such nodes this fills, by whichever resource runs out first. */
    public double in(Resources node) {
        return Math.max(memoryMb / node.memoryMb, node.vcores > 0 ? vcores / node.vcores : 0);
    }
}
