/* Stands in for Intel's two metrics libraries, as far as a driver's start-up looks at them. */
__attribute__((visibility("default"))) const char OpenAdapterGroup, ContextCreate_1_0, ContextDelete_1_0;
