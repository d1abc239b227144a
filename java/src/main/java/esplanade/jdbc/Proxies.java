package esplanade.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Wrapper;

/** For the interfaces of JDBC whose hundreds of methods follow a rule or a table. */
final class Proxies {
  private Proxies() {}

  /** The handler gets every method but those of Object and Wrapper. */
  static <T extends Wrapper> T of(Class<T> type, InvocationHandler handler) {
    InvocationHandler whole = (self, method, arguments) -> {
      switch (method.getName()) {
        case "equals": return self == arguments[0];
        case "hashCode": return System.identityHashCode(self);
        case "toString": return "Esplanade's " + type.getSimpleName();
        case "isWrapperFor": return ((Class<?>) arguments[0]).isInstance(self);
        case "unwrap":
          if (((Class<?>) arguments[0]).isInstance(self)) return self;
          throw Failures.misuse("this is no " + arguments[0]);
        default: return handler.invoke(self, method, arguments);
      }
    };
    return type.cast(Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, whole));
  }
}
