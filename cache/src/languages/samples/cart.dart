import 'package:shop/needle.dart';

const limit = 10;
var first = 1, _second = 2;
typedef Check = bool Function(int);
typedef void Listener(String event);

/// A cart, with a needle.
@immutable
class Cart<T> extends Base<T> with Logs implements Sized {
  static const max = 9;
  final int _size;

  Cart(this._size, {String name = 'needle'}) : super();
  factory Cart.empty() => Cart(0);

  int get total => 0;
  set total(int value) {}

  /// Adds.
  @override
  Future<void> add(T line, [int count = 1]) async {
    var local = 'a $needle';
    void helper() => print('${needle.size}');
  }

  bool operator ==(Object other) => true;
  void _later();
}

mixin Logs on Base {}

class Both = Base with Logs;

enum Color {
  red,
  green;

  bool get isRed => this == red;
}

extension Shout on String {
  String shout() => this;
}

extension type Id(int value) {}

void main(List<String> arguments) {}
