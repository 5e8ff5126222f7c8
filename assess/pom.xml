<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.bellows</groupId>
    <artifactId>bellows-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>bellows-assess</artifactId>
  <description>A cluster's history and prices: what it cost, and what it would have cost.</description>

  <dependencies>
    <dependency>
      <groupId>io.bellows</groupId>
      <artifactId>bellows-aws</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.bellows</groupId>
      <artifactId>bellows-gcp</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.bellows</groupId>
      <artifactId>bellows-simulator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
    </dependency>
  </dependencies>
</project>
