<?xml version="1.0" encoding="UTF-8"?>
<!-- The class paths of the real services that tests/bench starts. Each profile is one class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.bellows</groupId>
  <artifactId>bellows-real-services</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>hadoop</id>
      <dependencies>
        <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-minicluster</artifactId><version>3.5.0</version></dependency>
        <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId><version>3.5.0</version></dependency>
        <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-runtime</artifactId><version>3.5.0</version></dependency>
        <dependency><groupId>ch.qos.reload4j</groupId><artifactId>reload4j</artifactId><version>1.2.26</version></dependency>
        <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId><version>1.7.36</version></dependency>
        <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId><version>1.87</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>spark-4</id>
      <dependencies>
        <dependency><groupId>org.apache.spark</groupId><artifactId>spark-yarn_2.13</artifactId><version>4.1.4</version></dependency>
        <dependency><groupId>org.apache.spark</groupId><artifactId>spark-sql_2.13</artifactId><version>4.1.4</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <!-- It also supplies the shuffle service, which serves both versions. -->
      <id>spark-3</id>
      <dependencies>
        <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>2.0.7</version></dependency>
        <dependency><groupId>org.apache.spark</groupId><artifactId>spark-yarn_2.12</artifactId><version>3.5.5</version></dependency>
        <dependency><groupId>org.apache.spark</groupId><artifactId>spark-sql_2.12</artifactId><version>3.5.5</version></dependency>
        <dependency><groupId>org.apache.spark</groupId><artifactId>spark-network-yarn_2.12</artifactId><version>3.5.5</version></dependency>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-yarn-server-web-proxy</artifactId>
          <version>3.3.4</version>
          <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>trino-432</id>
      <dependencies>
        <dependency><groupId>io.trino</groupId><artifactId>trino-main</artifactId><version>432</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>trino-483</id>
      <dependencies>
        <dependency><groupId>io.trino</groupId><artifactId>trino-main</artifactId><version>483</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
