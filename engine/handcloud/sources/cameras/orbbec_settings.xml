<?xml version="1.0" encoding="UTF-8"?>
<!-- The Orbbec SDK takes all other settings from its own defaults. -->
<Config>
    <!-- 5 is off. By default it makes a Log folder, and prints errors to standard output. -->
    <Log>
        <FileLogLevel>5</FileLogLevel>
        <ConsoleLogLevel>5</ConsoleLogLevel>
    </Log>
    <!-- By default it broadcasts to every network from the first call on. -->
    <Device>
        <EnumerateNetDevice>false</EnumerateNetDevice>
    </Device>
</Config>
