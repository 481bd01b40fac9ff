"""Serial, WiFi and BLE, as bytes only."""
