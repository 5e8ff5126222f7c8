<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.bellows</groupId>
    <artifactId>bellows-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>bellows-gcp</artifactId>
  <description>The Cloud Functions and the Google Cloud adapters.</description>

  <dependencies>
    <dependency>
      <groupId>io.bellows</groupId>
      <artifactId>bellows-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.cloud.functions</groupId>
      <artifactId>functions-framework-api</artifactId>
      <version>2.0.2</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.google.cloud</groupId>
      <artifactId>google-cloud-dataproc</artifactId>
      <exclusions>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-netty-shaded</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-xds</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-alts</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-grpclb</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-googleapis</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-services</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-rls</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-core</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-inprocess</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-util</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-opentelemetry</artifactId></exclusion>
        <exclusion><groupId>org.conscrypt</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.google.apis</groupId>
      <artifactId>google-api-services-storage</artifactId>
      <version>v1-rev20260524-2.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>${project.build.directory}/bellows-gcp.jar</outputFile>
          <!-- Classes that nothing refers to are left out, except in the libraries that load theirs by name. -->
          <minimizeJar>true</minimizeJar>
          <filters combine.children="append">
            <filter><artifact>io.bellows:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.fasterxml.jackson.core:jackson-databind</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>org.slf4j:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.google.protobuf:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.google.auth:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.google.http-client:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.google.apis:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>com.google.api.grpc:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>commons-logging:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>io.opencensus:*</artifact><includes><include>**</include></includes></filter>
            <filter><artifact>io.grpc:grpc-api</artifact><includes><include>**</include></includes></filter>
            <filter>
              <!-- These come with the types that all of Google's APIs share, and Dataproc uses none of them. -->
              <artifact>com.google.api.grpc:proto-google-common-protos</artifact>
              <excludes>
                <exclude>com/google/apps/**</exclude>
                <exclude>com/google/shopping/**</exclude>
                <exclude>com/google/geo/**</exclude>
                <exclude>com/google/cloud/audit/**</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>single</goal></goals>
            <configuration>
              <descriptors><descriptor>src/assembly.xml</descriptor></descriptors>
              <finalName>bellows-gcp</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
